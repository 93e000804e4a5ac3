package dev.stowage.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SelectorTest {
  private static final Map<String, String> LABELS = Map.of("zone", "a", "cores", "007");

  @Test
  void aNegatedValueMatchesAMissingLabel() {
    assertThat(Selector.is("disk", "hdd").negate().matches(LABELS)).isTrue();
    assertThat(Selector.is("zone", "a").negate().matches(LABELS)).isFalse();
  }

  @Test
  void comparisonsReadWholeNumbersOnly() {
    assertThat(Selector.greaterThan("cores", 6).matches(LABELS)).isTrue();
    assertThat(Selector.greaterThan("cores", 7).matches(LABELS)).isFalse();
    assertThat(Selector.lessThan("cores", 8).matches(LABELS)).isTrue();
    assertThat(Selector.lessThan("zone", 8).matches(LABELS)).isFalse();
  }

  @Test
  void allAndNoneAreTheIdentitiesOfAndAndOr() {
    Selector zone = Selector.has("zone");
    assertThat(Selector.ALL.and(zone)).isEqualTo(zone);
    assertThat(Selector.NONE.or(zone)).isEqualTo(zone);
    assertThat(Selector.NONE.and(zone).matches(LABELS)).isFalse();
  }

  @Test
  void onlyValuesThatEveryMatchHasAreRequired() {
    Selector selector =
        Selector.is("app", "web")
            .and(Selector.is("zone", "a").or(Selector.has("ssd")))
            .and(Selector.is("tier", "test").negate());
    assertThat(selector.requiredValues()).isEqualTo(Map.of("app", Set.of("web")));
    assertThat(selector).hasToString("app=web and (zone=a or has ssd) and not (tier=test)");
  }
}
