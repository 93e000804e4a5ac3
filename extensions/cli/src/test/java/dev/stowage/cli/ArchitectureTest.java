package dev.stowage.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;

/** The design's rules, checked here because this module sees all the others. */
@AnalyzeClasses(packages = "dev.stowage", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
  private static final String[] DETERMINISTIC = {
    "dev.stowage.spi..",
    "dev.stowage.core..",
    "dev.stowage.policies..",
    "dev.stowage.planner..",
    "dev.stowage.scheduler..",
    "dev.stowage.workloads..",
    "dev.stowage.offers..",
    "dev.stowage.federation..",
    "dev.stowage.simulator..",
    "dev.stowage.kubernetes.internal.control"
  };
  private static final String[] EXPORTED = {
    "dev.stowage.spi",
    "dev.stowage.core",
    "dev.stowage.testkit",
    "dev.stowage.planner",
    "dev.stowage.scheduler",
    "dev.stowage.workloads",
    "dev.stowage.store",
    "dev.stowage.offers",
    "dev.stowage.federation",
    "dev.stowage.simulator",
    "dev.stowage.formats",
    "dev.stowage.reports",
    "dev.stowage.kubernetes"
  };

  @ArchTest static final ArchRule SPI_LAYER = usesOnly("spi");

  @ArchTest
  static final ArchRule POLICIES_LAYER =
      usesOnly("policies", "dev.stowage.spi", "com.google.auto.service");

  @ArchTest
  static final ArchRule CORE_LAYER = usesOnly("core", "dev.stowage.spi", "com.google.common..");

  @ArchTest
  static final ArchRule TESTKIT_LAYER =
      usesOnly(
          "testkit",
          "dev.stowage.spi",
          "dev.stowage.core",
          "com.google.common..",
          "net.jqwik.api..",
          "org.jacoco.core..",
          "org.objectweb.asm..");

  @ArchTest
  static final ArchRule PLANNER_LAYER =
      usesOnly("planner", "dev.stowage.spi", "dev.stowage.core", "com.google.common..");

  @ArchTest
  static final ArchRule SCHEDULER_LAYER =
      usesOnly(
          "scheduler",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.core.internal.shared",
          "dev.stowage.planner",
          "com.google.common..",
          "com.google.errorprone.annotations",
          "org.HdrHistogram");

  @ArchTest
  static final ArchRule WORKLOADS_LAYER =
      usesOnly(
          "workloads",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.planner",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "com.google.common..",
          "dev.stowage.scheduler.internal.records",
          "com.cronutils..");

  @ArchTest
  static final ArchRule STORE_LAYER =
      usesOnly(
          "store",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "dev.stowage.workloads",
          "dev.stowage.*.internal.records",
          "com.google.common..",
          "tools.jackson..");

  @ArchTest
  static final ArchRule SIMULATOR_LAYER =
      usesOnly(
          "simulator",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "dev.stowage.workloads",
          "dev.stowage.offers",
          "dev.stowage.federation");

  @ArchTest
  static final ArchRule OFFERS_LAYER =
      usesOnly(
          "offers",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "com.google.common..",
          "com.google.errorprone.annotations");

  @ArchTest
  static final ArchRule FEDERATION_LAYER =
      usesOnly(
          "federation",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "com.google.common..",
          "com.google.errorprone.annotations");

  @ArchTest
  static final ArchRule FORMATS_LAYER =
      usesOnly(
          "formats",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "dev.stowage.workloads",
          "dev.stowage.simulator",
          "com.google.common..",
          "org.apache.commons.csv",
          "org.apache.commons.io..",
          "org.yaml..",
          "javax.xml..",
          "org.w3c.dom",
          "org.xml.sax..");

  @ArchTest
  static final ArchRule REPORTS_LAYER =
      usesOnly(
          "reports",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "dev.stowage.workloads",
          "dev.stowage.simulator",
          "com.google.common..",
          "tools.jackson..");

  @ArchTest
  static final ArchRule KUBERNETES_LAYER =
      usesOnly(
          "kubernetes",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "io.micrometer..",
          "com.sun.net.httpserver",
          "javax.net.ssl",
          "com.google.errorprone.annotations",
          "com.google.common..",
          "io.fabric8..",
          "tools.jackson..",
          "com.fasterxml.jackson.annotation",
          "org.yaml..");

  @ArchTest
  static final ArchRule CLI_LAYER =
      usesOnly(
          "cli",
          "dev.stowage.spi",
          "dev.stowage.core",
          "dev.stowage.planner",
          "dev.stowage.testkit",
          "dev.stowage.scheduler",
          "dev.stowage.*.internal.shared",
          "dev.stowage.workloads",
          "dev.stowage.simulator",
          "dev.stowage.formats",
          "dev.stowage.reports",
          "dev.stowage.store",
          "dev.stowage.kubernetes",
          "com.google.common..",
          "picocli",
          "org.sqlite..",
          "tools.jackson..",
          "org.apache.commons.csv");

  /** Each module uses only itself, the JDK, and what is listed as below it. */
  private static ArchRule usesOnly(String module, String... allowed) {
    String own = "dev.stowage." + module + "..";
    return classes()
        .that()
        .resideInAPackage(own)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            Stream.concat(Stream.of(own, "java..", "org.jspecify.."), Stream.of(allowed))
                .toArray(String[]::new));
  }

  @ArchTest
  static void theEngineStartsNoThreadsAndDoesNoIo(JavaClasses all) {
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(io\\.(?!Serializable).*|nio\\.(file|channels)\\..*|net\\..*|security\\..*|util\\.(Timer|Date|logging\\..*|concurrent\\.(?!CopyOnWrite|locks\\.ReentrantLock).*))")
        .check(all);
  }

  @ArchTest
  static void theEngineReadsNoClockAndNoUnseededRandomness(JavaClasses all) {
    String forbidden =
        "java\\.lang\\.(System\\.(?!arraycopy)|Thread\\.(start|<init>|sleep)|(Strict)?Math\\.random).*"
            + "|java\\.time\\..*\\.(now|system).*|java\\.util\\.UUID\\.random.*|.*\\.parallel(Stream)?\\(\\)"
            + "|java\\.util\\.((Splittable)?Random\\.<init>\\(\\)|Collections\\.shuffle\\(java\\.util\\.List\\))";
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .accessTargetWhere(
            describe(
                "is a clock, a thread or chance",
                access -> access.getTarget().getFullName().matches(forbidden)))
        .check(all);
  }

  @ArchTest
  static void exportedSignaturesShowNoInternalOrVendorTypes(JavaClasses all) {
    List<JavaMember> exported =
        all.stream()
            .filter(type -> List.of(EXPORTED).contains(type.getPackageName()) && isVisible(type))
            .flatMap(type -> type.getMembers().stream())
            .filter(
                member ->
                    member.getModifiers().contains(JavaModifier.PUBLIC)
                        || member.getModifiers().contains(JavaModifier.PROTECTED))
            .toList();
    assertThat(exported).hasSizeGreaterThan(100);
    for (JavaMember member : exported) {
      assertThat(member.getAllInvolvedRawTypes())
          .as(member.getFullName())
          .allMatch(
              type ->
                  type.getPackageName().matches("|java\\..*|net\\.jqwik\\.api")
                      || List.of(EXPORTED).contains(type.getPackageName()));
    }
  }

  private static boolean isVisible(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTest::isVisible).orElse(true);
  }

  @ArchTest
  static void everyPackageIsNullMarked(JavaClasses all) {
    assertThat(all.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
  }
}
