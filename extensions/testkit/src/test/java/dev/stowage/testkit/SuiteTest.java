package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.suite.Suite;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Policies that were written from the manual and the SPI alone, with no sight of the generators.
 */
class SuiteTest {
  private static final int DEFAULT_TRIES = 1000;

  private static Stream<Named<PolicyVerifier>> verifiers(List<Supplier<PlacementPolicy>> policies) {
    return policies.stream()
        .map(policy -> Named.of(policy.get().name(), PolicyVerifier.of(policy)));
  }

  static Stream<Named<PolicyVerifier>> broken() {
    return verifiers(Suite.BROKEN);
  }

  static Stream<Named<PolicyVerifier>> sound() {
    return verifiers(Suite.SOUND);
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("broken")
  void eachBrokenPolicyFailsWithAShortStory(PolicyVerifier verifier) {
    Violation violation =
        catchThrowableOfType(Violation.class, () -> verifier.check(DEFAULT_TRIES, 1));

    assertThat(violation).isNotNull();
    assertThat(violation.story().lines()).hasSizeLessThan(25);
    assertThat(violation.rule() == Rule.FINISHES)
        .isEqualTo(violation.story().contains("RoomToGrow"));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("sound")
  void eachSoundPolicyPassesWithNearlyAllOfItsLinesRun(PolicyVerifier verifier) {
    Coverage coverage = verifier.verify(DEFAULT_TRIES, 1).coverage().orElseThrow();

    assertThat(coverage.linesRun()).isGreaterThanOrEqualTo(coverage.lines() - 1);
  }
}
