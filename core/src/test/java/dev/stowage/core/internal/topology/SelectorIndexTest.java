package dev.stowage.core.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SelectorIndexTest {
  private final List<Selector> tested = new ArrayList<>();
  private final SelectorIndex<Selector> index =
      new SelectorIndex<>(
          selector -> {
            tested.add(selector);
            return selector;
          });

  private static Selector inProduction(String team) {
    return Selector.is("env", "production").and(Selector.is("team", team));
  }

  @Test
  void aKeyThatAllSelectorsShareDoesNotHaveThemAllTested() {
    IntStream.range(0, 100).forEach(team -> index.add(inProduction("t" + team)));
    tested.clear();
    List<Selector> found = new ArrayList<>();

    index.forEachMatch(Map.of("env", "production", "team", "t7"), found::add);

    assertThat(found).containsExactly(inProduction("t7"));
    assertThat(tested).hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void noLabelsMayMatchOnlyASelectorThatRequiresNone() {
    Selector unowned = Selector.has("team").negate();
    index.add(inProduction("a"));
    assertThat(index.mayMatch(Map.of())).isFalse();

    index.add(unowned);
    assertThat(index.mayMatch(Map.of())).isTrue();

    index.remove(unowned);
    assertThat(index.mayMatch(Map.of())).isFalse();
  }
}
