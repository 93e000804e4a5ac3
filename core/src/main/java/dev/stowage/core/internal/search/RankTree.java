package dev.stowage.core.internal.search;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The positions of a set of machines in rank order, each with its free CPU, memory and GPU.
 *
 * <p>Order alone is not enough: under churn the machines with the most CPU are the ones that are
 * out of memory. So this is a B-tree whose branches also bound the free amounts below them, and a
 * search skips whole runs of such machines. Three shortcuts make a move cheap. Leaves are not
 * sorted, so leaving one clears a bit. Bounds rise at once but fall only when they have misled a
 * search. And nodes are never merged: a search drops the empty leaves that it meets, and the tree
 * is built again when its nodes are mostly empty.
 *
 * <p>Nodes are numbers and all rows share one array, as following pointers would double the cache
 * misses.
 */
final class RankTree {
  /** Rows in a node: one for each bit of an int. */
  private static final int WIDTH = Integer.SIZE;

  private static final int FULL = -1;
  private static final int GROUP = 4;

  /**
   * A tree that has thinned out is built again, but only after this many moves for each position.
   */
  private static final int MOVES_BETWEEN_BUILDS = 16;

  // A row of a leaf is a machine. A row of a branch is a child: its first rank, and its bounds.
  private static final int SCORE = 0;
  private static final int ID_RANK = 1;
  private static final int CPU = 2;
  private static final int MEMORY = 3;
  private static final int GPU = 4;
  private static final int FIELDS = 5;

  /** Node n has the rows from n × WIDTH. */
  private long[] rows = {};

  /** For each node, a bit for each row in use. A branch uses its first rows, in rank order. */
  private int[] used = {};

  /** For each row of a branch, its child; of a leaf, its position. */
  private int[] children = {};

  /** For each position, its row; -1 if absent. */
  private int[] rowOf = {};

  /** A stack of the nodes not in use. The latest freed is taken first, while it is still cached. */
  private int[] spare = {};

  // Scratch space for sorting.
  private final long[] unsorted = new long[WIDTH * FIELDS];
  private final int[] unsortedPositions = new int[WIDTH];
  private final int[] order = new int[WIDTH];

  private int spareCount;
  private int root;
  private long movesSinceBuilt;

  /** The levels of branches above the leaves. */
  private int height;

  RankTree() {
    resize(0);
    clear();
  }

  /** Lets it hold the positions below this number. */
  void makeRoomFor(int positions) {
    if (positions > rowOf.length) {
      resize(Math.max(positions, rowOf.length + rowOf.length / 4));
    }
  }

  /** Takes a position out, if it is there. */
  void remove(int position) {
    int row = rowOf[position];
    if (row >= 0) {
      used[row / WIDTH] &= ~(1 << (row % WIDTH));
      rowOf[position] = -1;
    }
  }

  /** Adds a position or moves it. Amounts must not be negative. */
  void put(int position, long score, long idRank, long cpu, long memory, long gpu) {
    if (spareCount < height + 2
        || (++movesSinceBuilt > (long) MOVES_BETWEEN_BUILDS * rowOf.length
            && spareCount < used.length / 2)) {
      rebuild();
    }
    remove(position);
    if (used[root] == FULL) {
      growRoot();
    }
    int node = root;
    for (int level = height; level > 0; level--) {
      int row = rowFor(node, score, idRank);
      if (used[children[row]] == FULL) {
        split(row, level == 1);
        row = rowFor(node, score, idRank);
      }
      raise(row * FIELDS, cpu, memory, gpu);
      node = children[row];
    }
    int vacant = Integer.numberOfTrailingZeros(~used[node]);
    used[node] |= 1 << vacant;
    rowOf[position] = node * WIDTH + vacant;
    children[node * WIDTH + vacant] = position;
    int at = (node * WIDTH + vacant) * FIELDS;
    rows[at + SCORE] = score;
    rows[at + ID_RANK] = idRank;
    rows[at + CPU] = cpu;
    rows[at + MEMORY] = memory;
    rows[at + GPU] = gpu;
  }

  /** The best-ranked position that has these amounts and passes the test, or -1. */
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
    long bestIdRank = Long.MAX_VALUE;
    int best = -1;
    for (; candidates != 0; candidates &= candidates - 1) {
      int row = rowOfLowest(leaf, candidates);
      int at = row * FIELDS;
      if (Ranks.before(rows[at + SCORE], rows[at + ID_RANK], bestScore, bestIdRank)
          && (test == null || test.test(children[row]))) {
        bestScore = rows[at + SCORE];
        bestIdRank = rows[at + ID_RANK];
        best = row;
      }
    }
    return best < 0 ? -1 : children[best];
  }

  private static int rowOfLowest(int node, int bits) {
    return node * WIDTH + Integer.numberOfTrailingZeros(bits);
  }

  /**
   * The last row of a branch that does not start after this rank. Its first has no lower limit.
   * This counts among every fourth row and then among three, since the processor can make those
   * comparisons side by side, where each step of a binary search waits for the last.
   */
  private int rowFor(int branch, long score, long idRank) {
    int first = branch * WIDTH;
    int end = first + Integer.bitCount(used[branch]);
    int group = first;
    for (int row = first + GROUP; row < end; row += GROUP) {
      group += GROUP * oneIfStartsBy(row, score, idRank);
    }
    int found = group;
    for (int i = 1; i < GROUP; i++) {
      int oneIfInUse = (group + i - end) >>> 31;
      found += oneIfStartsBy(group + i, score, idRank) & oneIfInUse;
    }
    return found;
  }

  private int oneIfStartsBy(int row, long score, long idRank) {
    return 1
        - Ranks.oneIfBefore(
            score, idRank, rows[row * FIELDS + SCORE], rows[row * FIELDS + ID_RANK]);
  }

  /** {@link Math#max} with no branch, for amounts, whose difference cannot overflow. */
  private static long larger(long one, long other) {
    long difference = one - other;
    return one - (difference & difference >> 63);
  }

  private void raise(int at, long cpu, long memory, long gpu) {
    rows[at + CPU] = larger(rows[at + CPU], cpu);
    rows[at + MEMORY] = larger(rows[at + MEMORY], memory);
    rows[at + GPU] = larger(rows[at + GPU], gpu);
  }

  /** Lowers a branch row's bounds to what its child has. */
  private void tighten(int row) {
    long cpu = 0;
    long memory = 0;
    long gpu = 0;
    for (int bits = used[children[row]]; bits != 0; bits &= bits - 1) {
      int at = rowOfLowest(children[row], bits) * FIELDS;
      cpu = larger(cpu, rows[at + CPU]);
      memory = larger(memory, rows[at + MEMORY]);
      gpu = larger(gpu, rows[at + GPU]);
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
      rowOf[children[moved]] = moved;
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

  /** By insertion, as equal machines tend to arrive in id order. */
  private void sort(int fullLeaf) {
    int start = fullLeaf * WIDTH * FIELDS;
    System.arraycopy(rows, start, unsorted, 0, unsorted.length);
    System.arraycopy(children, fullLeaf * WIDTH, unsortedPositions, 0, WIDTH);
    for (int count = 0; count < WIDTH; count++) {
      int at = count * FIELDS;
      int rank = count;
      while (rank > 0
          && Ranks.before(
              unsorted[at + SCORE],
              unsorted[at + ID_RANK],
              unsorted[order[rank - 1] + SCORE],
              unsorted[order[rank - 1] + ID_RANK])) {
        order[rank] = order[rank - 1];
        rank--;
      }
      order[rank] = at;
    }
    for (int rank = 0; rank < WIDTH; rank++) {
      System.arraycopy(unsorted, order[rank], rows, start + rank * FIELDS, FIELDS);
      children[fullLeaf * WIDTH + rank] = unsortedPositions[order[rank] / FIELDS];
    }
  }

  /** Adds spare nodes, and leaves those in use as they are. */
  private void resize(int positions) {
    int hadPositions = rowOf.length;
    rowOf = Arrays.copyOf(rowOf, positions);
    Arrays.fill(rowOf, hadPositions, positions, -1);
    // Over twice what inserting every position can make, so that rebuilding is rare.
    int nodes = (int) (5L * positions / WIDTH) + 16;
    int hadNodes = used.length;
    rows = Arrays.copyOf(rows, Math.multiplyExact(nodes, WIDTH * FIELDS));
    used = Arrays.copyOf(used, nodes);
    children = Arrays.copyOf(children, nodes * WIDTH);
    spare = Arrays.copyOf(spare, nodes);
    for (int node = nodes - 1; node >= hadNodes; node--) {
      spare[spareCount++] = node;
    }
  }

  private void rebuild() {
    int[] present = IntStream.range(0, rowOf.length).filter(each -> rowOf[each] >= 0).toArray();
    long[] kept = new long[present.length * FIELDS];
    for (int i = 0; i < present.length; i++) {
      System.arraycopy(rows, rowOf[present[i]] * FIELDS, kept, i * FIELDS, FIELDS);
    }
    clear();
    for (int i = 0, at = 0; i < present.length; i++, at += FIELDS) {
      put(
          present[i],
          kept[at + SCORE],
          kept[at + ID_RANK],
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
    movesSinceBuilt = 0;
  }
}
