package dev.stowage.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The shape inside the scheduler, the workloads and the command. */
@AnalyzeClasses(packages = "dev.stowage", importOptions = ImportOption.DoNotIncludeTests.class)
class PackagesTest {
  private static final String SCHEDULER = "dev.stowage.scheduler.internal";
  private static final int MOST_CLASSES = 20;

  /** Each module's packages from the top down. Those in one string are side by side. */
  private static final Map<String, List<String>> LAYERS =
      Map.of(
          SCHEDULER,
          List.of(
              "",
              "persistence",
              "status",
              "preemption",
              "holds promises revocable",
              "placement",
              "calendar",
              "health",
              "lifecycle",
              "tier",
              "waiting",
              "queue",
              "model",
              "records shared"),
          "dev.stowage.workloads.internal",
          List.of(
              "",
              "persistence",
              "autoscale sizing",
              "rebalance",
              "service job adaptive",
              "runtime",
              "records shared"),
          "dev.stowage.cli",
          List.of(
              "", "place explain rebalance state compare simulate kube policy", "input", "output"));

  @ArchTest
  static void eachPackageUsesOnlyThoseBelowIt(JavaClasses all) {
    LAYERS.forEach(
        (module, layers) -> {
          Map<String, Integer> depths = new HashMap<>();
          for (int depth = 0; depth < layers.size(); depth++) {
            for (String name : layers.get(depth).split(" ", -1)) {
              depths.put(name.isEmpty() ? module : module + "." + name, depth);
            }
          }
          List<JavaClass> inside =
              all.stream().filter(type -> type.getName().startsWith(module + ".")).toList();
          assertThat(inside.stream().map(JavaClass::getPackageName).distinct())
              .containsExactlyInAnyOrderElementsOf(depths.keySet());
          assertThat(
                  inside.stream()
                      .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                      .filter(
                          use -> {
                            String from = use.getOriginClass().getPackageName();
                            String to = use.getTargetClass().getPackageName();
                            return !from.equals(to)
                                && depths.getOrDefault(to, Integer.MAX_VALUE) <= depths.get(from);
                          }))
              .isEmpty();
        });
  }

  @ArchTest
  static final ArchRule NO_MODULE_HAS_A_CYCLE_INSIDE =
      slices().matching("dev.stowage.(*).internal.(**)").should().beFreeOfCycles();

  @ArchTest
  static void noPackageIsCrowded(JavaClasses all) {
    assertThat(
            all.stream()
                .filter(
                    type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(
                    type -> LAYERS.keySet().stream().anyMatch(type.getPackageName()::startsWith))
                .collect(groupingBy(JavaClass::getPackageName, counting())))
        .isNotEmpty()
        .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MOST_CLASSES));
  }

  /** Their fields are private, and only their methods that return nothing change them. */
  private static boolean changesAJob(JavaMethodCall call) {
    return call.getTargetOwner().getName().matches(SCHEDULER + "\\.model\\.(Job|Task|Reservation)")
        && call.getTarget().getRawReturnType().isEquivalentTo(void.class);
  }

  @ArchTest
  static final ArchRule ONLY_LIFECYCLE_CHANGES_A_JOB =
      noClasses()
          .that()
          .resideOutsideOfPackages(SCHEDULER + ".lifecycle", SCHEDULER + ".model")
          .should()
          .callMethodWhere(describe("changes a job", PackagesTest::changesAJob));

  @ArchTest
  static final ArchRule ONLY_THE_STATE_MACHINE_MOVES_A_JOB =
      noClasses()
          .that()
          .doNotHaveFullyQualifiedName(SCHEDULER + ".lifecycle.StateMachine")
          .should()
          .callMethodWhere(
              describe(
                  "changes its state",
                  call -> changesAJob(call) && call.getName().equals("moveTo")));

  @ArchTest
  static void aJobHasNoFieldThatOthersCanSet(JavaClasses all) {
    assertThat(
            Stream.of("Job", "Task", "Reservation")
                .flatMap(name -> all.get(SCHEDULER + ".model." + name).getFields().stream()))
        .allMatch(
            field ->
                field.getModifiers().contains(JavaModifier.PRIVATE)
                    || field.getModifiers().contains(JavaModifier.FINAL));
  }

  /** They know every part, so a part that had one would have a service locator. */
  @ArchTest
  static final ArchRule ONLY_THE_WAYS_IN_SEE_THE_ENGINE =
      classes()
          .that()
          .haveNameMatching(SCHEDULER + "\\.(Engine|.*Parts)")
          .should()
          .onlyHaveDependentClassesThat()
          .haveNameMatching(".*\\.(Engine|.*Parts|LockedScheduler|LockedControl|SchedulerBuilder)");
}
