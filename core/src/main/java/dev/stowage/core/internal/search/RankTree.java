package dev.stowage.core.internal.search;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Slots in rank order (highest score, then lowest slot), each with its free CPU, memory and GPU.
 *
 * <p>Order alone is not enough: under churn the machines with the most CPU are the ones that are
 * out of memory. So this is a B-tree whose branches also bound the free amounts below them, and a
 * search skips whole runs of such machines. Three shortcuts make a move cheap. Leaves are not
 * sorted, so leaving one clears a bit. Bounds rise at once but fall only when they have misled a
 * search. And nodes are never merged: a search drops the empty leaves that it meets, and the tree
 * is built again if it runs out of nodes.
 *
 * <p>Nodes are numbers and all rows share one array, as following pointers would double the cache
 * misses.
 */
final class RankTree {
  /** Rows in a node: one for each bit of an int. */
  private static final int WIDTH = Integer.SIZE;

  private static final int FULL = -1;

  // A row of a leaf is a machine. A row of a branch is a child: its first rank, and its bounds.
  private static final int SCORE = 0;
  private static final int SLOT = 1;
  private static final int CPU = 2;
  private static final int MEMORY = 3;
  private static final int GPU = 4;
  private static final int FIELDS = 5;

  /** Node n has the rows from n × WIDTH. */
  private final long[] rows;

  /** For each node, a bit for each row in use. A branch uses its first rows, in rank order. */
  private final int[] used;

  /** For each row of a branch, its child. */
  private final int[] children;

  /** For each slot, its row; -1 if absent. */
  private final int[] rowOf;

  /** A stack of the nodes not in use. The latest freed is taken first, while it is still cached. */
  private final int[] spare;

  // Scratch space for sorting.
  private final long[] unsorted = new long[WIDTH * FIELDS];
  private final int[] order = new int[WIDTH];

  private int spareCount;
  private int root;

  /** The levels of branches above the leaves. */
  private int height;

  RankTree(int slots) {
    // Over twice what inserting every slot can make, so that rebuilding is rare.
    int nodes = 5 * slots / WIDTH + 16;
    rows = new long[Math.multiplyExact(nodes, WIDTH * FIELDS)];
    used = new int[nodes];
    spare = new int[nodes];
    children = new int[nodes * WIDTH];
    rowOf = new int[slots];
    clear();
  }

  /** Adds a slot or moves it. Amounts must not be negative. */
  void put(int slot, long score, long cpu, long memory, long gpu) {
    if (spareCount < height + 2) {
      rebuild();
    }
    int old = rowOf[slot];
    if (old >= 0) {
      used[old / WIDTH] &= ~(1 << (old % WIDTH));
    }
    if (used[root] == FULL) {
      growRoot();
    }
    int node = root;
    for (int level = height; level > 0; level--) {
      int row = rowFor(node, score, slot);
      if (used[children[row]] == FULL) {
        split(row, level == 1);
        row = rowFor(node, score, slot);
      }
      raise(row * FIELDS, cpu, memory, gpu);
      node = children[row];
    }
    int vacant = Integer.numberOfTrailingZeros(~used[node]);
    used[node] |= 1 << vacant;
    rowOf[slot] = node * WIDTH + vacant;
    int at = (node * WIDTH + vacant) * FIELDS;
    rows[at + SCORE] = score;
    rows[at + SLOT] = slot;
    rows[at + CPU] = cpu;
    rows[at + MEMORY] = memory;
    rows[at + GPU] = gpu;
  }

  /** The best-ranked slot that has these amounts and passes the test, or -1. */
  int first(long cpu, long memory, long gpu, IntPredicate test) {
    return first(root, height, cpu, memory, gpu, test);
  }

  private int first(int node, int level, long cpu, long memory, long gpu, IntPredicate test) {
    if (level == 0) {
      int covering = 0;
      for (int bits = used[node]; bits != 0; bits &= bits - 1) {
        // No branch, as it could not be predicted.
        covering |=
            Integer.lowestOneBit(bits)
                & (int) (~slack(rowOfLowest(node, bits), cpu, memory, gpu) >> 63);
      }
      // Usually the best with room passes, and no other machine need be looked at.
      int best = bestInLeaf(node, covering, null);
      return best < 0 || test.test(best) ? best : bestInLeaf(node, covering, test);
    }
    int end = node * WIDTH + Integer.bitCount(used[node]);
    for (int row = node * WIDTH; row < end; row++) {
      if (slack(row, cpu, memory, gpu) >= 0) {
        int found = first(children[row], level - 1, cpu, memory, gpu, test);
        if (found >= 0) {
          return found;
        }
        if (used[children[row]] == 0 && used[node] != 1) {
          spare[spareCount++] = children[row];
          copyRows(row + 1, row, --end - row);
          used[node] >>>= 1;
          row--;
        } else {
          tighten(row);
        }
      }
    }
    return -1;
  }

  /** Negative exactly when the row has less than one of these amounts. */
  private long slack(int row, long cpu, long memory, long gpu) {
    int at = row * FIELDS;
    return (rows[at + CPU] - cpu) | (rows[at + MEMORY] - memory) | (rows[at + GPU] - gpu);
  }

  private int bestInLeaf(int leaf, int candidates, @Nullable IntPredicate test) {
    long bestScore = Long.MIN_VALUE;
    long bestSlot = Long.MAX_VALUE;
    for (; candidates != 0; candidates &= candidates - 1) {
      int at = rowOfLowest(leaf, candidates) * FIELDS;
      if (ranksBefore(rows[at + SCORE], rows[at + SLOT], bestScore, bestSlot)
          && (test == null || test.test((int) rows[at + SLOT]))) {
        bestScore = rows[at + SCORE];
        bestSlot = rows[at + SLOT];
      }
    }
    return bestSlot == Long.MAX_VALUE ? -1 : (int) bestSlot;
  }

  private static int rowOfLowest(int node, int bits) {
    return node * WIDTH + Integer.numberOfTrailingZeros(bits);
  }

  private static boolean ranksBefore(long score, long slot, long otherScore, long otherSlot) {
    return score > otherScore || (score == otherScore && slot < otherSlot);
  }

  /** The last row of a branch that does not start after this rank. Its first has no lower limit. */
  private int rowFor(int branch, long score, int slot) {
    int low = branch * WIDTH;
    int high = low + Integer.bitCount(used[branch]) - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (ranksBefore(score, slot, rows[middle * FIELDS + SCORE], rows[middle * FIELDS + SLOT])) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }

  private void raise(int at, long cpu, long memory, long gpu) {
    rows[at + CPU] = Math.max(rows[at + CPU], cpu);
    rows[at + MEMORY] = Math.max(rows[at + MEMORY], memory);
    rows[at + GPU] = Math.max(rows[at + GPU], gpu);
  }

  /** Lowers a branch row's bounds to what its child has. */
  private void tighten(int row) {
    long cpu = -1;
    long memory = -1;
    long gpu = -1;
    for (int bits = used[children[row]]; bits != 0; bits &= bits - 1) {
      int at = rowOfLowest(children[row], bits) * FIELDS;
      cpu = Math.max(cpu, rows[at + CPU]);
      memory = Math.max(memory, rows[at + MEMORY]);
      gpu = Math.max(gpu, rows[at + GPU]);
    }
    rows[row * FIELDS + CPU] = cpu;
    rows[row * FIELDS + MEMORY] = memory;
    rows[row * FIELDS + GPU] = gpu;
  }

  private void growRoot() {
    int above = spare[--spareCount];
    children[above * WIDTH] = root;
    root = above;
    used[root] = 1;
    split(root * WIDTH, height++ == 0);
  }

  /** Moves the worse half of a row's full child into a new child after it. The branch has room. */
  private void split(int row, boolean childIsLeaf) {
    int half = WIDTH / 2;
    int left = children[row];
    int right = spare[--spareCount];
    if (childIsLeaf) {
      sort(left);
    }
    copyRows(left * WIDTH + half, right * WIDTH, half);
    used[left] = (1 << half) - 1;
    used[right] = (1 << half) - 1;
    for (int i = 0; childIsLeaf && i < WIDTH; i++) {
      int moved = (i < half ? left : right) * WIDTH + i % half;
      rowOf[(int) rows[moved * FIELDS + SLOT]] = moved;
    }

    int branch = row / WIDTH;
    int next = row + 1;
    copyRows(next, next + 1, branch * WIDTH + Integer.bitCount(used[branch]) - next);
    used[branch] = used[branch] << 1 | 1;
    copyRows(right * WIDTH, next, 1);
    children[next] = right;
    tighten(row);
    tighten(next);
  }

  private void copyRows(int from, int to, int count) {
    System.arraycopy(rows, from * FIELDS, rows, to * FIELDS, count * FIELDS);
    System.arraycopy(children, from, children, to, count);
  }

  /** By insertion, as equal machines tend to arrive in slot order. */
  private void sort(int fullLeaf) {
    int start = fullLeaf * WIDTH * FIELDS;
    System.arraycopy(rows, start, unsorted, 0, unsorted.length);
    for (int count = 0; count < WIDTH; count++) {
      int at = count * FIELDS;
      int rank = count;
      while (rank > 0
          && ranksBefore(
              unsorted[at + SCORE],
              unsorted[at + SLOT],
              unsorted[order[rank - 1] + SCORE],
              unsorted[order[rank - 1] + SLOT])) {
        order[rank] = order[rank - 1];
        rank--;
      }
      order[rank] = at;
    }
    for (int rank = 0; rank < WIDTH; rank++) {
      System.arraycopy(unsorted, order[rank], rows, start + rank * FIELDS, FIELDS);
    }
  }

  private void rebuild() {
    int[] present = Arrays.stream(rowOf).filter(row -> row >= 0).toArray();
    long[] kept = new long[present.length * FIELDS];
    for (int i = 0; i < present.length; i++) {
      System.arraycopy(rows, present[i] * FIELDS, kept, i * FIELDS, FIELDS);
    }
    clear();
    for (int at = 0; at < kept.length; at += FIELDS) {
      put(
          (int) kept[at + SLOT],
          kept[at + SCORE],
          kept[at + CPU],
          kept[at + MEMORY],
          kept[at + GPU]);
    }
  }

  private void clear() {
    Arrays.fill(rowOf, -1);
    Arrays.setAll(spare, i -> spare.length - 1 - i);
    spareCount = spare.length;
    root = spare[--spareCount];
    used[root] = 0;
    height = 0;
  }
}
