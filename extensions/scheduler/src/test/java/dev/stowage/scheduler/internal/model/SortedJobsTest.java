package dev.stowage.scheduler.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedJobsTest {
  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1})
  void itKeepsTheOrderOfATreeSetWhereverItemsComeAndGo(int drift) {
    Random random = new Random(drift);
    SortedJobs<Integer> sorted = new SortedJobs<>(Integer::compare);
    NavigableSet<Integer> plain = new TreeSet<>();
    for (int step = 0; step < 5000; step++) {
      int item = drift * step + random.nextInt(drift == 0 ? 1000 : 20);
      if (step < 3000 && plain.add(item)) {
        sorted.add(item);
      } else {
        item = plain.isEmpty() || random.nextBoolean() ? item : plain.first();
        plain.remove(item);
        sorted.remove(item);
      }
      assertThat(sorted.isEmpty() ? null : sorted.first())
          .isEqualTo(plain.isEmpty() ? null : plain.first());
      if (step % 100 == 0) {
        assertThat(sorted).containsExactlyElementsOf(plain);
        assertThat(sorted.size()).isEqualTo(plain.size());
      }
    }
  }
}
