package dev.stowage.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The design's rules, checked here because this module sees all the others. */
class ArchitectureTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.stowage");
  private static final String[] DETERMINISTIC = {
    "dev.stowage.spi..",
    "dev.stowage.core..",
    "dev.stowage.policies..",
    "dev.stowage.scheduler..",
    "dev.stowage.workloads..",
    "dev.stowage.simulator..",
    "dev.stowage.kubernetes.internal.control"
  };
  private static final String[] EXPORTED = {
    "dev.stowage.spi",
    "dev.stowage.core",
    "dev.stowage.testkit",
    "dev.stowage.scheduler",
    "dev.stowage.workloads",
    "dev.stowage.store",
    "dev.stowage.simulator",
    "dev.stowage.formats",
    "dev.stowage.kubernetes"
  };

  @ParameterizedTest
  @CsvSource({
    "spi, ''",
    "policies, dev.stowage.spi com.google.auto.service",
    "core, dev.stowage.spi com.google.common..",
    "testkit, dev.stowage.spi dev.stowage.core net.jqwik.api..",
    "scheduler, dev.stowage.spi dev.stowage.core com.google.common.. org.HdrHistogram",
    "workloads, dev.stowage.spi dev.stowage.core dev.stowage.scheduler dev.stowage.*.internal.shared com.google.common.. com.cronutils..",
    "store, dev.stowage.spi dev.stowage.core dev.stowage.scheduler dev.stowage.*.internal.shared dev.stowage.workloads com.google.common.. tools.jackson..",
    "simulator, dev.stowage.spi dev.stowage.core dev.stowage.scheduler dev.stowage.*.internal.shared dev.stowage.workloads",
    "formats, dev.stowage.spi dev.stowage.core dev.stowage.scheduler dev.stowage.*.internal.shared dev.stowage.workloads dev.stowage.simulator org.apache.commons.csv org.yaml.. javax.xml.. org.w3c.dom org.xml.sax..",
    "kubernetes, dev.stowage.spi dev.stowage.core dev.stowage.scheduler dev.stowage.*.internal.shared io.micrometer.. com.sun.net.httpserver com.google.common.. io.fabric8.. tools.jackson.. com.fasterxml.jackson.annotation org.yaml..",
    "cli, dev.stowage.spi dev.stowage.core dev.stowage.testkit dev.stowage.scheduler dev.stowage.*.internal.shared dev.stowage.workloads dev.stowage.simulator dev.stowage.formats dev.stowage.store dev.stowage.kubernetes com.google.common.. picocli tools.jackson.. org.apache.commons.csv"
  })
  void eachModuleUsesOnlyWhatIsBelowIt(String module, String allowed) {
    String own = "dev.stowage." + module + "..";
    classes()
        .that()
        .resideInAPackage(own)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage((own + " java.. org.jspecify.. " + allowed).split(" "))
        .check(ALL);
  }

  @Test
  void theEngineStartsNoThreadsAndDoesNoIo() {
    noClasses()
        .that()
        .resideInAnyPackage(DETERMINISTIC)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(io\\.(?!Serializable).*|nio\\.(file|channels)\\..*|net\\..*|security\\..*|util\\.(Timer|Date|logging\\..*|concurrent\\.(?!CopyOnWrite).*))")
        .check(ALL);
  }

  @Test
  void theEngineReadsNoClockAndNoUnseededRandomness() {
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
        .check(ALL);
  }

  @Test
  void exportedSignaturesShowNoInternalOrVendorTypes() {
    List<JavaMember> exported =
        ALL.stream()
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

  @Test
  void everyPackageIsNullMarked() {
    assertThat(ALL.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
  }
}
