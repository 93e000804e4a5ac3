package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.Lists;
import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Kind;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a first layout by filling one bin at a time, each with the items that best match the room
 * that is left. Bins that are paid for come first. After those, the largest item that is left
 * decides which classes are tried, and the one whose filling is the best value is taken.
 */
final class Construction {
  /**
   * The steps that looking for the best item may take in all, beyond which it looks at a sample.
   */
  private static final double PICKING = 1e7;

  private static final int LEAST_SAMPLE = 24;

  private static final int MOST_CLASSES_TRIED = 12;
  private static final int MOST_KINDS_PAIRED = 2000;

  /** The items of one kind that are in no bin. */
  private static final class Pile {
    final Kind kind;
    final long[] size;
    final Deque<Item> items;
    final long fingerprint;
    double value;

    /** The last filling in which it was refused for more than its size. */
    int refusedIn = -1;

    Pile(Kind kind, Deque<Item> items, long fingerprint) {
      this.kind = kind;
      this.size = kind.size;
      this.items = items;
      this.fingerprint = fingerprint;
    }
  }

  private record Pick(Pile pile, Item item) {}

  private final Layout layout;
  private final Problem problem;
  private final SplittableRandom random;
  private final long[] multipliers;

  /** The largest first. Some may be empty, until the next {@link #tidy}. */
  private List<Pile> piles = new ArrayList<>();

  private int unplacedWhenTidied;

  private final Map<Long, Pile> byFingerprint = new HashMap<>();
  private final int sample;
  private int filling;

  Construction(Layout layout, Predicate<Item> wanted, SplittableRandom random) {
    this.layout = layout;
    this.problem = layout.problem;
    this.random = random;
    unplacedWhenTidied = layout.unplaced();
    multipliers = random.longs(problem.weights.length).toArray();
    for (Kind kind : problem.kinds) {
      Deque<Item> items =
          kind.items.stream()
              .filter(item -> item.bin() == null && wanted.test(item))
              .collect(Collectors.toCollection(ArrayDeque::new));
      if (!items.isEmpty()) {
        piles.add(new Pile(kind, items, fingerprint(kind.size)));
      }
    }
    List<BinClass> priced =
        problem.classes.stream()
            .filter(type -> type.price() > 0)
            .sorted(comparingDouble(this::priceOfRoom))
            .limit(4 * MOST_CLASSES_TRIED)
            .toList();
    for (Pile pile : piles) {
      pile.value =
          priced.stream()
              .filter(type -> problem.couldTake(type, pile.kind))
              .mapToDouble(type -> type.price() * share(pile.kind, type))
              .min()
              .orElse(pile.kind.bulk);
      byFingerprint.putIfAbsent(pile.fingerprint, pile);
    }
    piles.sort(comparingDouble(pile -> -pile.value));
    sample =
        (int)
            Math.max(
                LEAST_SAMPLE,
                PICKING
                    / Math.max(1, problem.items.size())
                    / (1 + Math.min(priced.size(), MOST_CLASSES_TRIED)));
  }

  /**
   * Sums of sizes have the sums of their fingerprints, so one look-up finds what fills some room
   * exactly.
   */
  private long fingerprint(long[] amounts) {
    long sum = 0;
    for (int d = 0; d < amounts.length; d++) {
      sum += multipliers[d] * amounts[d];
    }
    return sum;
  }

  private double priceOfRoom(BinClass type) {
    return type.price() / Math.max(Double.MIN_NORMAL, problem.bulkOf(type.room));
  }

  /**
   * Half way between its greatest share of a bin and its mean one, as others can use some of what
   * it leaves.
   */
  private double share(Kind kind, BinClass type) {
    double most = 1e-6;
    for (int d = 0; d < kind.size.length; d++) {
      most = Math.max(most, kind.size[d] / Math.max(1.0, (double) type.room[d]));
    }
    return (most + kind.bulk / Math.max(Double.MIN_NORMAL, problem.bulkOf(type.room))) / 2;
  }

  void run() {
    List<Bin> open =
        new ArrayList<>(
            problem.bins.stream()
                .filter(Bin::isPaidFor)
                .sorted(comparingDouble(bin -> problem.bulkOf(bin.room)))
                .toList());
    for (int i = 0; i < open.size() && !piles.isEmpty(); i++) {
      fill(open.get(i), null);
      tidy();
    }
    List<BinClass> classes =
        problem.classes.stream()
            .filter(type -> type.buyable != null || type.price() > 0)
            .sorted(comparingDouble(this::priceOfRoom))
            .toList();
    List<Pile> stuck = new ArrayList<>();
    for (int before = -1; before != layout.unplaced(); ) {
      before = layout.unplaced();
      while (!piles.isEmpty()) {
        Pile first = piles.get(0);
        if (!putInOpen(first, open) && !openFor(first, classes, open)) {
          stuck.add(first);
          piles = piles.subList(1, piles.size());
        }
        tidy();
      }
      // A spread or an affinity may allow them now that others are in.
      piles =
          stuck.stream()
              .filter(pile -> !pile.items.isEmpty() && !pile.kind.profile.roles.isEmpty())
              .toList();
      stuck.clear();
    }
  }

  /**
   * Leaves a pile with items first. It drops all empty ones only now and then, as there may be very
   * many piles.
   */
  private void tidy() {
    if (unplacedWhenTidied - layout.unplaced() >= piles.size() / 256) {
      unplacedWhenTidied = layout.unplaced();
      piles = piles.stream().filter(pile -> !pile.items.isEmpty()).toList();
    }
    while (!piles.isEmpty() && piles.get(0).items.isEmpty()) {
      piles = piles.subList(1, piles.size());
    }
  }

  /**
   * Bins were filled as far as they could be, so only an item that a rule kept out may go there
   * now.
   */
  private boolean putInOpen(Pile pile, List<Bin> open) {
    Item item = pile.items.element();
    for (int i = open.size() - 1; i >= 0 && !pile.kind.profile.roles.isEmpty(); i--) {
      if (layout.admits(item, open.get(i)) && layout.tryPut(item, open.get(i))) {
        pile.items.remove();
        return true;
      }
    }
    return false;
  }

  private boolean openFor(Pile first, List<BinClass> classes, List<Bin> open) {
    Item item = first.items.element();
    List<Bin> spares = new ArrayList<>();
    for (int i = 0; i < classes.size() && spares.size() < MOST_CLASSES_TRIED; i++) {
      BinClass type = classes.get(i);
      // New bins are all alike, so there is no use in making another where one is refused.
      Predicate<Bin> takes = bin -> layout.admits(item, bin) && !layout.isVetoed(item, bin);
      Bin spare =
          problem.couldTake(type, first.kind)
              ? problem.spare(type, bin -> bin.isNew() || takes.test(bin))
              : null;
      if (spare != null && takes.test(spare)) {
        spares.add(spare);
      }
    }
    Bin best = spares.size() == 1 ? spares.get(0) : null;
    double bestWorth = -1;
    for (Bin spare : best == null ? spares : List.<Bin>of()) {
      List<Pick> picks = fill(spare, first);
      // Rounded, so that a tie goes to the earlier class and not to the last binary digit.
      double worth =
          (float)
              (picks.stream().mapToDouble(pick -> pick.pile.value).sum()
                  / Math.max(1e-12, spare.type.price()));
      for (Pick pick : Lists.reverse(picks)) {
        layout.take(pick.item);
        pick.pile.items.push(pick.item);
      }
      best = worth > bestWorth ? spare : best;
      bestWorth = Math.max(worth, bestWorth);
    }
    if (best != null) {
      open.add(best);
    }
    return best != null && !fill(best, first).isEmpty();
  }

  private List<Pick> fill(Bin bin, @Nullable Pile first) {
    filling++;
    List<Pick> picks = new ArrayList<>();
    // Once a sample has missed, this is all that still fitted.
    List<Pile> candidates = piles;
    for (Pile pile = first; ; pile = null) {
      pile = pile != null ? pile : exactFit(bin, candidates);
      pile = pile != null ? pile : bestOf(bin, candidates, sample);
      if (pile == null && candidates.size() > sample) {
        // The last of the room is left to the smallest kinds, to spare a look at them all.
        boolean nearlyFull =
            IntStream.range(0, bin.room.length).anyMatch(d -> bin.room[d] < bin.type.room[d] / 4);
        candidates =
            candidates
                .subList(
                    nearlyFull ? Math.max(0, candidates.size() - 6 * sample) : 0, candidates.size())
                .stream()
                .filter(each -> isCandidate(each, bin))
                .toList();
        pile = bestOf(bin, candidates, sample);
      }
      if (pile == null) {
        return picks;
      }
      if (layout.tryPut(pile.items.element(), bin)) {
        picks.add(new Pick(pile, pile.items.remove()));
      } else {
        pile.refusedIn = filling;
      }
    }
  }

  private boolean isCandidate(Pile pile, Bin bin) {
    return Layout.fits(pile.size, bin.room)
        && !pile.items.isEmpty()
        && pile.refusedIn != filling
        && layout.allows(pile.items.element(), bin, true);
  }

  /** An item that fills the bin exactly, alone or with one other. */
  private @Nullable Pile exactFit(Bin bin, List<Pile> candidates) {
    if (bin.items.isEmpty()
        || candidates.size() > MOST_KINDS_PAIRED
        || sample < candidates.size()) {
      return null;
    }
    long room = fingerprint(bin.room);
    Pile alone = byFingerprint.get(room);
    if (alone != null && isCandidate(alone, bin)) {
      return alone;
    }
    for (Pile pile : candidates) {
      Pile other =
          Layout.fits(pile.size, bin.room) ? byFingerprint.get(room - pile.fingerprint) : null;
      if (other != null
          && other.items.size() > (other == pile ? 1 : 0)
          && isCandidate(pile, bin)
          && isCandidate(other, bin)) {
        return pile;
      }
    }
    return null;
  }

  /** By the dot product of its size and the room, each as shares of the bin. */
  private @Nullable Pile bestOf(Bin bin, List<Pile> candidates, int most) {
    double[] direction = new double[bin.room.length];
    for (int d = 0; d < direction.length; d++) {
      direction[d] =
          bin.type.room[d] == 0 ? 0 : problem.weights[d] * bin.room[d] / bin.type.room[d];
    }
    Pile best = null;
    double bestScore = -1;
    boolean all = candidates.size() <= most;
    for (int i = 0; i < Math.min(most, candidates.size()); i++) {
      Pile pile = candidates.get(all ? i : random.nextInt(candidates.size()));
      double score = 0;
      for (int d = 0; d < direction.length; d++) {
        score += direction[d] * (double) pile.size[d];
      }
      if (score > bestScore && isCandidate(pile, bin)) {
        best = pile;
        bestScore = score;
      }
    }
    return best;
  }
}
