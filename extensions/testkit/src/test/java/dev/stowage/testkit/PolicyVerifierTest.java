package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stowage.core.Measurements;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import dev.stowage.testkit.BrokenPolicies.Base;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Script;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PolicyVerifierTest {
  static Stream<Arguments> faults() {
    return Stream.of(
        fault(BrokenPolicies.Unseeded::new, Rule.DETERMINISTIC, "a second instance"),
        fault(
            BrokenPolicies.DividesByWhatIsLeft::new,
            Rule.NEVER_THROWS,
            "DividesByWhatIsLeft.score(BrokenPolicies.java"),
        fault(
            BrokenPolicies.ClaimsToIgnoreTheRequest::new,
            Rule.HONEST_SCOPE,
            "declares the scope MACHINE"),
        fault(
            BrokenPolicies.ClaimsToIgnoreTheName::new,
            Rule.HONEST_SCOPE,
            "declares the scope SHAPE"),
        fault(
            BrokenPolicies.LooksForItsOwnLabel::new,
            Rule.HONEST_SCOPE,
            "reads the request's labels"),
        fault(BrokenPolicies.SharesACount::new, Rule.DETERMINISTIC, "a second instance"),
        fault(BrokenPolicies.ChangesWhileScoring::new, Rule.DETERMINISTIC, "with a dry run"),
        fault(
            BrokenPolicies.TakesDeviceZero::new, Rule.NEVER_THROWS, "the policy chose devices [0"),
        fault(BrokenPolicies.OverflowsOnHugeMachines::new, Rule.NEVER_THROWS, "overflow"),
        fault(BrokenPolicies.LearnsInSecret::new, Rule.HONEST_SCOPE, "learn() hides a change"),
        fault(BrokenPolicies.ForgetsItsState::new, Rule.DETERMINISTIC, "saved and restored"));
  }

  private static Arguments fault(Supplier<PlacementPolicy> policy, Rule rule, String clue) {
    return Arguments.of(policy, rule, clue);
  }

  private static Violation violation(Supplier<PlacementPolicy> policy, int tries, long seed) {
    return catchThrowableOfType(
        Violation.class, () -> PolicyVerifier.of(policy).check(tries, seed));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void eachFaultIsFoundAndToldInAFewSteps(
      Supplier<PlacementPolicy> policy, Rule rule, String clue) {
    Violation violation = violation(policy, 1000, 1);
    assertThat(violation.rule()).isEqualTo(rule);
    assertThat(violation.story())
        .contains(clue, "Seed: " + violation.seed().orElseThrow())
        .doesNotContain("  6. ", "under-test");
  }

  @Test
  void anExactFitShrinksToOneMachineAndOneStepAndItsSeedReplaysIt() {
    Violation violation = violation(BrokenPolicies.DividesByWhatIsLeft::new, 1000, 1);
    assertThat(violation.story())
        .containsPattern(
            "Machines:\n  \\w+ \\(0.1 CPU, 1 MB\\)\nSteps:\n  1. place \\w+ \\(0.1 CPU, 1 MB\\)\n");
    assertThat(
            violation(BrokenPolicies.DividesByWhatIsLeft::new, 1, violation.seed().orElseThrow()))
        .hasMessage(violation.getMessage());
  }

  @Test
  void aSoundLearnerPasses() {
    assertThat(violation(BrokenPolicies.SoundLearner::new, 100, 1)).isNull();
  }

  @Test
  void aHangIsReportedWithWhereItIs() {
    Supplier<PlacementPolicy> sleeper =
        () ->
            new Base() {
              @Override
              public long score(RequestView request, MachineView machine) {
                try {
                  new CountDownLatch(1).await();
                  return 0;
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              }
            };
    Violation violation =
        catchThrowableOfType(
            Violation.class,
            () -> PolicyVerifier.of(sleeper).timeLimit(Duration.ofSeconds(3)).check(100, 1));
    assertThat(violation.rule()).isEqualTo(Rule.FINISHES);
    assertThat(violation.story())
        .contains("no answer within 3.0 s", ".score(PolicyVerifierTest.java");
  }

  @Test
  void theJUnitPropertiesBiteToo() {
    PolicyContract contract =
        new PolicyContract() {
          @Override
          protected PolicyVerifier verifier() {
            return PolicyVerifier.of(BrokenPolicies.LearnsInSecret::new);
          }
        };
    List<History> histories =
        LongStream.range(0, 30)
            .mapToObj(seed -> new History(new Generator(seed, Vocabulary.GENERAL).script()))
            .toList();
    histories.forEach(contract::isDeterministic);
    assertThatThrownBy(() -> histories.forEach(contract::declaresAnHonestScope))
        .isInstanceOf(Violation.class);
  }

  @Test
  void thePrintedTestCompilesAndFailsTheSameWay(@TempDir Path folder) throws Exception {
    Violation violation = violation(BrokenPolicies.ClaimsToIgnoreTheRequest::new, 1000, 1);
    Runnable pasted =
        (Runnable)
            compiled(
                folder,
                violation.code()
                    + "public Object get() { return (Runnable) this::keepsTheContract; }");
    assertThat(catchThrowableOfType(Violation.class, pasted::run).story())
        .isEqualTo(violation.story().replaceFirst("Seed: .*\n", ""));
  }

  @Test
  void anyHistoryPrintsAsTheCodeThatBuildsIt(@TempDir Path folder) throws Exception {
    Selector odd =
        Selector.in("a\"\\\n\u00e9", List.of("x", "y"))
            .and(Selector.greaterThan("n", 1L << 40).or(Selector.lessThan("n", -1)))
            .and(Selector.NONE.negate());
    Request rare =
        Request.builder("rare", Resources.of(1, 3))
            .require(odd)
            .tolerate(Toleration.ALL.withValue("v").withEffect(Taint.Effect.NO_EXECUTE))
            .tolerateCordon()
            .spread(
                Spread.over("zone", odd, 2)
                    .withMinDomains(3)
                    .honoringTaints()
                    .ignoringMachineSelector())
            .build();
    List<Script> scripts =
        LongStream.range(0, 40)
            .mapToObj(seed -> new Generator(seed, Vocabulary.GENERAL).script(Generator.Scale.SMALL))
            .collect(Collectors.toCollection(ArrayList::new));
    scripts.add(
        History.on()
            .place(rare)
            .report(Measurements.builder("m", Instant.EPOCH).starting("rare").build())
            .script);
    StringBuilder members = new StringBuilder();
    for (int i = 0; i < scripts.size(); i++) {
      members.append("History h%s() { return %s; }\n".formatted(i, scripts.get(i).code()));
    }
    String calls =
        IntStream.range(0, scripts.size())
            .mapToObj(i -> "h" + i + "()")
            .collect(Collectors.joining(","));

    List<?> built =
        (List<?>)
            compiled(folder, members + "public Object get() { return List.of(" + calls + "); }");

    for (int i = 0; i < scripts.size(); i++) {
      History history = (History) built.get(i);
      assertThat(history.machines()).isEqualTo(scripts.get(i).machines());
      assertThat(history.script.requests()).isEqualTo(scripts.get(i).requests());
      assertThat(history.script.setup()).isEqualTo(scripts.get(i).setup());
      assertThat(history).hasToString(new History(scripts.get(i)).toString());
    }
  }

  private static Object compiled(Path folder, String members) throws Exception {
    String imports =
        Stream.of(
                "dev.stowage.core",
                "dev.stowage.spi",
                "dev.stowage.testkit",
                "java.time",
                "java.util",
                "java.util.function",
                "net.jqwik.api")
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());
    Path source =
        Files.writeString(
            folder.resolve("Pasted.java"),
            imports + "public class Pasted implements Supplier<Object> {\n" + members + "}");
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    source.toString()))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      return ((Supplier<?>) loader.loadClass("Pasted").getConstructor().newInstance()).get();
    }
  }
}
