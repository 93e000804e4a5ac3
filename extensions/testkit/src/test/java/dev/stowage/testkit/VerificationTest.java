package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.WeightedPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a verifier finds by following what a policy reads, and what it says of one that passes. */
@Tag("slow")
class VerificationTest {
  private static final int TRIES = 200;

  private static Verification verify(Supplier<PlacementPolicy> policy) {
    return PolicyVerifier.of(policy).verify(TRIES, 1);
  }

  private static List<String> warnings(Supplier<PlacementPolicy> policy) {
    return verify(policy).warnings().stream().map(Verification.Warning::code).toList();
  }

  private static Violation violation(PolicyVerifier verifier) {
    return catchThrowableOfType(Violation.class, () -> verifier.check(TRIES, 1));
  }

  private static String story(Supplier<PlacementPolicy> policy) {
    return violation(PolicyVerifier.of(policy)).story();
  }

  abstract static class ByShape extends BrokenPolicies.Base {
    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }
  }

  static final class RandomOnATier extends BrokenPolicies.Base {
    private final Random random = new Random();

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.label("tier") == null ? 0 : random.nextLong();
    }
  }

  @Test
  void aFaultBehindTheAuthorsOwnLabelIsFound() {
    assertThat(story(RandomOnATier::new)).contains("labels tier=", "a second instance");
  }

  static final class ParsesAPrice extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      String price = machine.label("price");
      if (request.resources().milliCpu() < 0) {
        return 0;
      }
      return price == null ? -1 : -Math.round(100 * Double.parseDouble(price));
    }
  }

  @Test
  void aLabelThatMustBeANumberIsAWarning_andTheLineThatNeverRanIsNamed() throws IOException {
    Verification verification = verify(ParsesAPrice::new);

    assertThat(verification.inputs()).containsExactly("machine label price");
    assertThat(verification.warnings())
        .singleElement()
        .satisfies(
            warning ->
                assertThat(warning.message())
                    .contains("machine label price", "NumberFormatException"));
    Coverage coverage = verification.coverage().orElseThrow();
    assertThat(List.of(coverage.branchesTaken(), coverage.branches())).containsExactly(3, 4);
    String file = "dev/stowage/testkit/VerificationTest.java";
    List<String> source = Files.readAllLines(Path.of("src/test/java", file));
    assertThat(coverage.linesNeverRun()).containsOnlyKeys(file);
    assertThat(coverage.linesNeverRun().get(file))
        .map(line -> source.get(line - 2).strip())
        .containsExactly("if (request.resources().milliCpu() < 0) {");
    assertThat(verification.report())
        .contains("never ran: " + file + " " + coverage.linesNeverRun().get(file).get(0));
  }

  @Test
  void butItIsAFaultOnTheAuthorsOwnCluster() {
    Machine own =
        Machine.builder("rack-7", Resources.ofUnits(64, 1 << 20)).label("price", "$1.20").build();

    assertThat(
            violation(PolicyVerifier.of(ParsesAPrice::new).cluster(List.of(own), List.of()))
                .story())
        .contains("price=$1.20", "NumberFormatException");
  }

  static final class DividesByALabel extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 100 / Long.parseLong(machine.labels().getOrDefault("weight", "1"));
    }
  }

  static final class NeedsALabel extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      return Long.parseLong(machine.label("weight"));
    }
  }

  static final class ThrowsOnAnotherTeam extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      String wanted = request.labels().get("team");
      String there = machine.label("team");
      return wanted == null || there == null || wanted.equals(there)
          ? 0
          : machine.taints().get(3).key().length();
    }
  }

  static final class DividesOnOtherTiers extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      String tier = machine.label("tier");
      return tier == null || tier.equals("gold")
          ? 0
          : 1000 / (machine.freeMilliCpu() - request.resources().milliCpu());
    }
  }

  static final class IndexesOnOtherTiers extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      String tier = machine.label("tier");
      return tier == null || tier.equals("gold")
          ? 0
          : new long[] {3, 2, 1}[machine.containerCount()];
    }
  }

  static final class ParsesAVersion extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      String[] parts = machine.labels().getOrDefault("kernel", "0.0").split("\\.", -1);
      return 100L * Integer.parseInt(parts[0]) + Integer.parseInt(parts[1]);
    }
  }

  @Test
  void aLabelOfSeveralPartsHasAFormToo() {
    assertThat(warnings(ParsesAVersion::new)).contains("label-format");
  }

  static final class Clocked extends ByShape {
    private final Clock clock;

    Clocked() {
      this(Clock.systemUTC());
    }

    Clocked(Clock clock) {
      this.clock = clock;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return LocalDate.now(clock).getYear() * machine.freeMilliCpu();
    }
  }

  @Test
  void aPolicyIsNotJudgedByAConstructorThatItsFactoryDoesNotUse() {
    assertThat(
            violation(
                PolicyVerifier.of(() -> new Clocked(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)))))
        .isNull();
    assertThat(story(Clocked::new)).contains("the system's clock");
  }

  @Test
  void oneTryIsEnoughForASoundPolicyToPass() {
    for (long seed = 8; seed <= 12; seed++) {
      assertThat(PolicyVerifier.of(Roomy::new).verify(1, seed).decisions()).isPositive();
    }
  }

  @Test
  void noOtherThrowIsPutDownToALabelsText() {
    assertThat(story(DividesByALabel::new)).contains("weight=0", "/ by zero");
    assertThat(story(NeedsALabel::new)).contains("NumberFormatException").doesNotContain("weight=");
    assertThat(story(DividesOnOtherTiers::new)).contains("/ by zero");
    assertThat(story(IndexesOnOtherTiers::new)).contains("IndexOutOfBounds");
    assertThat(story(ThrowsOnAnotherTeam::new)).contains("IndexOutOfBounds");
  }

  static final class LooksUpTwoLabels extends ByShape {
    private static final Map<String, Long> RANKS = Map.of("gold", 2L, "silver", 1L);

    @Override
    public long score(RequestView request, MachineView machine) {
      return rank(machine.labels()) * rank(request.labels());
    }

    private static long rank(Map<String, String> labels) {
      return RANKS.get(labels.getOrDefault("class", "silver"));
    }
  }

  @Test
  void aWordThatIsNotInThePolicysTableIsAWarningToo() {
    assertThat(warnings(LooksUpTwoLabels::new)).containsExactly("label-format", "label-format");
  }

  static final class NeedsAChecksum extends ByShape {
    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      return String.valueOf(machine.label("build")).length() == 40
          ? Optional.empty()
          : Optional.of("has no build");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMilliCpu() - request.resources().milliCpu();
    }
  }

  @Test
  void aPolicyThatIsNeverAskedToScoreHasNotPassed_untilItIsGivenItsOwnCluster() {
    Violation violation = violation(PolicyVerifier.of(NeedsAChecksum::new));
    assertThat(violation.rule()).isEqualTo(Rule.SCORES);
    assertThat(violation.story()).contains("has no build");

    Machine own =
        Machine.builder("m", Resources.ofUnits(8, 8)).label("build", "f".repeat(40)).build();
    PolicyVerifier verifier =
        PolicyVerifier.of(NeedsAChecksum::new)
            .cluster(List.of(own), List.of(Request.of("web", Resources.ofUnits(1, 1))));
    assertThat(verifier.verify(TRIES, 1).decisions()).isGreaterThan(TRIES);
  }

  static final class GoesByTheYear extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      return LocalDate.now(ZoneOffset.UTC).getYear() % 2 == 0 ? machine.freeMilliCpu() : 0;
    }
  }

  static final class ReadsEveryClock extends ByShape {
    @Override
    @SuppressWarnings({"JavaUtilDate", "JavaTimeDefaultTimeZone"})
    public long score(RequestView request, MachineView machine) {
      long times =
          System.currentTimeMillis()
              | new Date().getTime()
              | Clock.systemUTC().millis()
              | InstantSource.system().millis()
              | LocalDate.now().getYear();
      return times > Duration.ofDays(20_800).toMillis()
              && new Date().getTime() > Duration.ofDays(20_800).toMillis()
          ? 1
          : 0;
    }
  }

  @Test
  void aPolicyThatGoesByTheClockIsFound_thoughItAgreesWithItselfAllDay() {
    assertThat(story(GoesByTheYear::new)).contains("with the system's clock at 2026-01-01");
    assertThat(story(ReadsEveryClock::new)).contains("with the system's clock at 2026-01-01");
  }

  static final class AlwaysZero extends ByShape {
    @Override
    public long score(RequestView request, MachineView machine) {
      return request.resources().milliCpu() / (machine.capacity().milliCpu() + 1);
    }
  }

  static final class Roomy extends BrokenPolicies.Base {
    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMilliCpu();
    }
  }

  static final class WithAnIdlePart extends WeightedPolicy {
    WithAnIdlePart() {
      super(
          100,
          "parts",
          part(ScorePart.of("idle", 1, (request, machine) -> 7).dependsOnMachineAlone()),
          part(
              "left",
              1,
              (request, machine) -> machine.freeMilliCpu() - request.resources().milliCpu()));
    }
  }

  @Test
  void whatIsLegalAndProbablyNotMeantIsWarnedOf() {
    assertThat(warnings(AlwaysZero::new)).containsExactly("constant-score");
    assertThat(verify(Roomy::new).report())
        .contains("wide-scope", "The scope MACHINE would be faster");
    assertThat(verify(WithAnIdlePart::new).report())
        .contains("Its part idle never gave", "dependsOn(RequestField.RESOURCES)");
  }

  static final class Weighted extends ByShape {
    private final long weight;

    Weighted() {
      this(1);
    }

    Weighted(long weight) {
      this.weight = weight;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return weight * (machine.freeMilliCpu() - request.resources().milliCpu());
    }
  }

  @Test
  void coverageIsNotGivenForAnotherPolicyThanTheOneVerified() {
    assertThat(warnings(Weighted::new)).isEmpty();
    assertThat(verify(() -> new Weighted(2)).coverage()).isEmpty();
    assertThat(warnings(() -> new Weighted(2))).containsExactly("no-coverage");
  }
}
