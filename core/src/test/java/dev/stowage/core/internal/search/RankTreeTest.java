package dev.stowage.core.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tree beside a list that is searched from end to end. */
class RankTreeTest {
  private record Row(int slot, long score, long cpu, long memory, long gpu) {
    boolean has(long askedCpu, long askedMemory, long askedGpu) {
      return cpu >= askedCpu && memory >= askedMemory && gpu >= askedGpu;
    }
  }

  private final Random random = new Random(1);
  private final Map<Integer, Row> rows = new HashMap<>();

  @ParameterizedTest
  @ValueSource(ints = {1, 32, 33, 200, 2500})
  void findsTheBestAmongManyTies(int slots) {
    RankTree tree = treeFor(slots);
    for (int step = 0; step < 6 * slots; step++) {
      put(tree, random.nextInt(slots), random.nextInt(9) - 4);
      if (step % (1 + slots / 100) == 0) {
        checkASearch(tree);
      }
    }
  }

  /**
   * Scores that only drift leave a trail of empty leaves, which searches drop or a rebuild does.
   */
  @ParameterizedTest
  @CsvSource({"100, 1, 7", "100, -1, 7", "100, 1, 900", "1500, -1, 60", "1500, -1, 9000"})
  void outlastsItsNodes(int slots, int drift, int movesPerSearch) {
    RankTree tree = treeFor(slots);
    for (int step = 1; step <= 20 * slots; step++) {
      put(tree, step % slots, (long) drift * step + random.nextInt(slots));
      if (step % movesPerSearch == 0) {
        checkASearch(tree);
      }
    }
    List<Integer> inRankOrder = new ArrayList<>();
    Set<Integer> taken = new HashSet<>();
    for (int i = 0; i < slots; i++) {
      inRankOrder.add(tree.first(0, 0, 0, slot -> !taken.contains(slot)));
      taken.add(inRankOrder.get(i));
    }
    assertThat(inRankOrder).isEqualTo(ranked(row -> true).toList());
  }

  @Test
  void asksOnlyAboutTheWinnerWhenItPasses() {
    RankTree tree = treeFor(500);
    IntStream.range(0, 500).forEach(slot -> put(tree, slot, random.nextLong()));
    List<Integer> asked = new ArrayList<>();

    int found = tree.first(5, 5, 1, asked::add);

    assertThat(asked).containsExactly(found);
  }

  @Test
  void growsAndShrinksWithTheFleet() {
    RankTree tree = new RankTree();
    for (int slots = 1; slots < 1500; slots++) {
      tree.makeRoomFor(slots);
      put(tree, slots - 1, random.nextInt(9));
      int gone = random.nextInt(slots);
      tree.remove(gone);
      rows.remove(gone);
      put(tree, random.nextInt(slots), random.nextInt(9));
      checkASearch(tree);
    }
  }

  private static RankTree treeFor(int slots) {
    RankTree tree = new RankTree();
    tree.makeRoomFor(slots);
    return tree;
  }

  private void put(RankTree tree, int slot, long score) {
    Row row = new Row(slot, score, amount(), amount(), amount());
    rows.put(slot, row);
    tree.put(slot, score, slot, row.cpu, row.memory, row.gpu);
  }

  /** Mostly small, so that the bounds of branches differ. */
  private long amount() {
    return Integer.numberOfTrailingZeros(random.nextInt());
  }

  private void checkASearch(RankTree tree) {
    long cpu = 2 * amount();
    long memory = 2 * amount();
    long gpu = 2 * amount();
    int stride = 1 + random.nextInt(3);
    int found =
        tree.first(
            cpu,
            memory,
            gpu,
            slot -> {
              assertThat(rows.get(slot).has(cpu, memory, gpu))
                  .as("slot %s has room", slot)
                  .isTrue();
              return slot % stride == 0;
            });
    assertThat(found)
        .isEqualTo(
            ranked(row -> row.has(cpu, memory, gpu) && row.slot % stride == 0)
                .findFirst()
                .orElse(-1));
  }

  private Stream<Integer> ranked(Predicate<Row> wanted) {
    return rows.values().stream()
        .filter(wanted)
        .sorted(Comparator.comparingLong(Row::score).reversed().thenComparingInt(Row::slot))
        .map(Row::slot);
  }
}
