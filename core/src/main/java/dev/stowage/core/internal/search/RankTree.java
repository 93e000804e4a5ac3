package dev.stowage.core.internal.search;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Slots in rank order (highest score, then lowest slot), each with its free CPU, memory and GPU.
 *
 * <p>Order alone is not enough: under churn the machines with the most CPU are the ones that are
 * out of memory. So this is a B-tree whose branches also bound the free amounts below them, and a
 * search skips whole runs of such machines. Three shortcuts make a move cheap. Leaves are not
 * sorted, so leaving one is a swap. Bounds rise at once but fall only when they have misled a
 * search. And nodes are never merged; the tree is built again when it has grown too sparse.
 */
final class RankTree {
  private static final int WIDTH = 32;

  // A row of a leaf is a machine. A row of a branch is a child: its first rank, and its bounds.
  private static final int SCORE = 0;
  private static final int SLOT = 1;
  private static final int CPU = 2;
  private static final int MEMORY = 3;
  private static final int GPU = 4;
  private static final int ROW = 5;

  private static final class Node {
    final long[] rows = new long[WIDTH * ROW];
    final Node @Nullable [] children;
    final int leafNumber;
    int size;

    Node(Node @Nullable [] children, int leafNumber) {
      this.children = children;
      this.leafNumber = leafNumber;
    }
  }

  /**
   * For each slot, leaf number × WIDTH + row; -1 if absent. Ints spare the collector's barriers.
   */
  private final int[] places;

  private final Node[] leaves;
  private int leafCount;
  private Node root;

  RankTree(int slots) {
    places = new int[slots];
    // Twice what inserting every slot can make, so that rebuilding is rare.
    leaves = new Node[4 * slots / WIDTH + 4];
    root = clear();
  }

  /** Adds a slot or moves it. Amounts must not be negative. */
  void put(int slot, long score, long cpu, long memory, long gpu) {
    if (leafCount == leaves.length) {
      rebuild();
    }
    if (places[slot] >= 0) {
      remove(places[slot]);
    }
    if (root.size == WIDTH) {
      growRoot();
    }
    Node node = root;
    while (node.children != null) {
      int index = childFor(node, score, slot);
      if (node.children[index].size == WIDTH) {
        split(node, index);
        index = childFor(node, score, slot);
      }
      raise(node.rows, index * ROW, cpu, memory, gpu);
      node = node.children[index];
    }
    int at = node.size * ROW;
    node.rows[at + SCORE] = score;
    node.rows[at + SLOT] = slot;
    node.rows[at + CPU] = cpu;
    node.rows[at + MEMORY] = memory;
    node.rows[at + GPU] = gpu;
    places[slot] = node.leafNumber * WIDTH + node.size++;
  }

  /** The best-ranked slot that has these amounts and passes the test, or -1. */
  int first(long cpu, long memory, long gpu, IntPredicate test) {
    return first(root, cpu, memory, gpu, test);
  }

  private static int first(Node node, long cpu, long memory, long gpu, IntPredicate test) {
    if (node.children == null) {
      // Usually the best with room passes, and no other machine need be looked at.
      int best = bestInLeaf(node, cpu, memory, gpu, null);
      return best < 0 || test.test(best) ? best : bestInLeaf(node, cpu, memory, gpu, test);
    }
    for (int index = 0; index < node.size; index++) {
      if (covers(node.rows, index * ROW, cpu, memory, gpu)) {
        int found = first(node.children[index], cpu, memory, gpu, test);
        if (found >= 0) {
          return found;
        }
        tighten(node.rows, index * ROW, node.children[index]);
      }
    }
    return -1;
  }

  private static int bestInLeaf(
      Node leaf, long cpu, long memory, long gpu, @Nullable IntPredicate test) {
    long[] rows = leaf.rows;
    long bestScore = Long.MIN_VALUE;
    long bestSlot = Long.MAX_VALUE;
    for (int at = 0; at < leaf.size * ROW; at += ROW) {
      if (covers(rows, at, cpu, memory, gpu)
          && ranksBefore(rows[at + SCORE], rows[at + SLOT], bestScore, bestSlot)
          && (test == null || test.test((int) rows[at + SLOT]))) {
        bestScore = rows[at + SCORE];
        bestSlot = rows[at + SLOT];
      }
    }
    return bestSlot == Long.MAX_VALUE ? -1 : (int) bestSlot;
  }

  private static boolean covers(long[] rows, int at, long cpu, long memory, long gpu) {
    return ((rows[at + CPU] - cpu) | (rows[at + MEMORY] - memory) | (rows[at + GPU] - gpu)) >= 0;
  }

  private static boolean ranksBefore(long score, long slot, long otherScore, long otherSlot) {
    return score > otherScore || (score == otherScore && slot < otherSlot);
  }

  /** The last child that does not start after this rank. The first child has no lower limit. */
  private static int childFor(Node branch, long score, int slot) {
    int low = 0;
    int high = branch.size - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (ranksBefore(
          score, slot, branch.rows[middle * ROW + SCORE], branch.rows[middle * ROW + SLOT])) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }

  private static void raise(long[] rows, int at, long cpu, long memory, long gpu) {
    rows[at + CPU] = Math.max(rows[at + CPU], cpu);
    rows[at + MEMORY] = Math.max(rows[at + MEMORY], memory);
    rows[at + GPU] = Math.max(rows[at + GPU], gpu);
  }

  private static void tighten(long[] rows, int at, Node child) {
    long cpu = -1;
    long memory = -1;
    long gpu = -1;
    for (int from = 0; from < child.size * ROW; from += ROW) {
      cpu = Math.max(cpu, child.rows[from + CPU]);
      memory = Math.max(memory, child.rows[from + MEMORY]);
      gpu = Math.max(gpu, child.rows[from + GPU]);
    }
    rows[at + CPU] = cpu;
    rows[at + MEMORY] = memory;
    rows[at + GPU] = gpu;
  }

  private void remove(int place) {
    Node leaf = leaves[place / WIDTH];
    int at = place % WIDTH * ROW;
    int last = --leaf.size * ROW;
    for (int field = 0; field < ROW; field++) {
      leaf.rows[at + field] = leaf.rows[last + field];
    }
    places[(int) leaf.rows[at + SLOT]] = place;
  }

  private void growRoot() {
    Node[] children = new Node[WIDTH];
    children[0] = root;
    root = new Node(children, -1);
    root.size = 1;
    split(root, 0);
  }

  /** Moves the worse half of a full child into a new sibling. The parent has room for it. */
  private void split(Node parent, int index) {
    Node[] siblings = requireNonNull(parent.children);
    Node left = siblings[index];
    Node right;
    int half = WIDTH / 2;
    if (left.children == null) {
      sort(left);
      right = newLeaf();
      for (int row = 0; row < WIDTH; row++) {
        places[(int) left.rows[row * ROW + SLOT]] =
            (row < half ? left : right).leafNumber * WIDTH + row % half;
      }
    } else {
      right = new Node(Arrays.copyOfRange(left.children, half, half + WIDTH), -1);
    }
    System.arraycopy(left.rows, half * ROW, right.rows, 0, half * ROW);
    left.size = half;
    right.size = half;

    int next = index + 1;
    System.arraycopy(siblings, next, siblings, next + 1, parent.size - next);
    System.arraycopy(
        parent.rows, next * ROW, parent.rows, (next + 1) * ROW, (parent.size - next) * ROW);
    System.arraycopy(right.rows, 0, parent.rows, next * ROW, ROW);
    siblings[next] = right;
    parent.size++;
    tighten(parent.rows, index * ROW, left);
    tighten(parent.rows, next * ROW, right);
  }

  private static void sort(Node leaf) {
    long[] unsorted = leaf.rows.clone();
    for (int at = 0; at < unsorted.length; at += ROW) {
      int rank = 0;
      for (int other = 0; other < unsorted.length; other += ROW) {
        rank +=
            ranksBefore(
                    unsorted[other + SCORE],
                    unsorted[other + SLOT],
                    unsorted[at + SCORE],
                    unsorted[at + SLOT])
                ? 1
                : 0;
      }
      System.arraycopy(unsorted, at, leaf.rows, rank * ROW, ROW);
    }
  }

  private void rebuild() {
    Node[] worn = leaves.clone();
    root = clear();
    for (Node leaf : worn) {
      long[] rows = leaf.rows;
      for (int at = 0; at < leaf.size * ROW; at += ROW) {
        put(
            (int) rows[at + SLOT],
            rows[at + SCORE],
            rows[at + CPU],
            rows[at + MEMORY],
            rows[at + GPU]);
      }
    }
  }

  private Node clear() {
    Arrays.fill(places, -1);
    leafCount = 0;
    return newLeaf();
  }

  private Node newLeaf() {
    Node leaf = new Node(null, leafCount);
    leaves[leafCount++] = leaf;
    return leaf;
  }
}
