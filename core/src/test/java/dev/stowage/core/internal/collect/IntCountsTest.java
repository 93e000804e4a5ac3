package dev.stowage.core.internal.collect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IntCountsTest {
  @ParameterizedTest
  @ValueSource(ints = {3, 40, 5000})
  void agreesWithAMapAsItGrowsAndShrinks(int keys) {
    Random random = new Random(keys);
    IntCounts counts = new IntCounts();
    TreeMap<Integer, Integer> expected = new TreeMap<>();

    for (int step = 0; step < 40 * keys; step++) {
      int key = random.nextInt(keys);
      boolean emptying = step / (10 * keys) % 2 == 1;
      int delta = emptying ? -expected.getOrDefault(key, 0) : random.nextInt(3) - 1;
      int value = expected.merge(key, delta, Integer::sum);
      expected.remove(key, 0);

      assertThat(counts.add(key, delta)).isEqualTo(value);
      assertThat(counts.size()).isEqualTo(expected.size());
      if (step % keys == 0 && !expected.isEmpty()) {
        Map<Integer, Integer> listed = new TreeMap<>();
        counts.forEach(listed::put);
        assertThat(listed).isEqualTo(expected);
        assertThat(counts.leastKey()).isEqualTo(expected.firstKey());
      }
    }
  }
}
