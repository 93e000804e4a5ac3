package dev.stowage.planner.internal.search;

import static java.util.Comparator.comparingDouble;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Saves whole machines. An attempt empties up to three bins, may open one or two that cost less
 * together, and has the {@link EjectionSearch} find room for what was in them. Attempts get more
 * steps for as long as they fail.
 */
final class Exchanges {
  private static final int FIRST_STEPS = 20_000;

  /** How many exchanges are drawn in search of one for which there is room in all. */
  private static final int DRAWS = 60;

  private static final int MOST_CLASSES = 64;

  private record Exchange(List<Bin> closed, List<Bin> opened) {}

  private final Layout layout;
  private final Problem problem;
  private final Referee referee;
  private final EjectionSearch ejections;
  private final SplittableRandom random;

  /** Those of which an empty bin costs something, the best value first. */
  private final List<BinClass> classes;

  private int failures;

  Exchanges(Layout layout, Referee referee, EjectionSearch ejections, SplittableRandom random) {
    this.layout = layout;
    this.problem = layout.problem;
    this.referee = referee;
    this.ejections = ejections;
    this.random = random;
    classes =
        problem.classes.stream()
            .filter(type -> type.price() > 0)
            .sorted(comparingDouble(type -> type.price() / problem.bulkOf(type.room)))
            .limit(MOST_CLASSES)
            .toList();
  }

  /** Makes one attempt. False if there was none to make. */
  boolean step(Budget budget) {
    List<Bin> open = new ArrayList<>();
    List<Bin> worstFirst = new ArrayList<>();
    double[] slack = new double[problem.weights.length];
    double[] worth = new double[problem.bins.size()];
    for (Bin bin : problem.bins) {
      if (bin.isPaidFor()) {
        open.add(bin);
        add(slack, bin.room, 1);
        if (bin.type.price() > 0 && bin.items.size() <= referee.movesLeft()) {
          worth[bin.index] = effortToEmpty(bin) / bin.type.price();
          worstFirst.add(bin);
        }
      }
    }
    worstFirst.sort(comparingDouble(bin -> worth[bin.index]));
    // A rearrangement needs an attempt for each machine that it saves, so it is charged less.
    budget.spend((problem.rearranges() ? 16L : 64L) * problem.bins.size());
    for (int draw = 0; draw < DRAWS && !worstFirst.isEmpty(); draw++) {
      budget.spend(64 + 4L * classes.size());
      Exchange exchange = draw(worstFirst, slack, failures + draw);
      if (exchange != null) {
        failures =
            attempt(exchange, open, doomed(worstFirst, slack), budget)
                ? failures / 2
                : failures + 1;
        return true;
      }
    }
    return false;
  }

  /** Under a cap on moves that is its number of items, and otherwise their bulk. */
  private double effortToEmpty(Bin bin) {
    double bulk = problem.bulkOf(bin.type.room) - problem.bulkOf(bin.room);
    return problem.task.maxMoves() < problem.items.size() ? bin.items.size() + 1e-3 * bulk : bulk;
  }

  private static void add(double[] sums, long[] amounts, int sign) {
    for (int d = 0; d < sums.length; d++) {
      sums[d] += sign * (double) Math.max(0, amounts[d]);
    }
  }

  /**
   * @param boldness at 0 it takes the worst bin, and the higher it is the more it strays
   */
  private @Nullable Exchange draw(List<Bin> worstFirst, double[] slack, int boldness) {
    Set<Bin> closed = new LinkedHashSet<>();
    boolean choice = classes.size() > 1;
    for (int count = boldness == 0 || !choice ? 1 : 1 + random.nextInt(3); count > 0; count--) {
      int reach =
          Math.min(worstFirst.size(), problem.rearranges() || choice ? 1 + 2 * boldness : 2);
      closed.add(worstFirst.get(boldness == 0 ? 0 : random.nextInt(reach)));
    }
    double[] left = slack.clone();
    closed.forEach(bin -> add(left, bin.type.room, -1));
    double saved = closed.stream().mapToDouble(bin -> bin.type.price()).sum();
    List<Bin> opened = new ArrayList<>();
    // Room that is there in all may still be of no use to these items, so now and then it opens a
    // bin regardless.
    for (boolean regardless = choice && boldness > 0 && random.nextBoolean();
        regardless || !isEnough(left);
        regardless = false) {
      Bin spare = opened.size() == 2 ? null : spareFor(closed, opened, saved, left);
      if (spare == null) {
        return isEnough(left) ? new Exchange(List.copyOf(closed), opened) : null;
      }
      opened.add(spare);
      saved -= spare.type.price();
      add(left, spare.room, 1);
    }
    return new Exchange(List.copyOf(closed), opened);
  }

  private static boolean isEnough(double[] slack) {
    return Arrays.stream(slack).allMatch(amount -> amount >= 0);
  }

  /**
   * A bin that costs less than is saved, and could take one of the items; if possible, one that
   * makes up all that is missing.
   */
  private @Nullable Bin spareFor(Set<Bin> closed, List<Bin> opened, double saved, double[] slack) {
    List<Item> items = List.copyOf(closed).get(random.nextInt(closed.size())).items;
    Item item = items.get(random.nextInt(items.size()));
    List<BinClass> cheaper =
        classes.stream()
            .filter(type -> type.price() < saved * (1 - 1e-9) && problem.couldTake(type, item.kind))
            .toList();
    List<BinClass> enough =
        cheaper.stream()
            .filter(
                type ->
                    IntStream.range(0, slack.length)
                        .allMatch(d -> slack[d] + (double) type.room[d] >= 0))
            .toList();
    List<BinClass> choices = enough.isEmpty() || random.nextInt(4) == 0 ? cheaper : enough;
    return choices.isEmpty()
        ? null
        : problem.spare(choices.get(random.nextInt(choices.size())), bin -> !opened.contains(bin));
  }

  /**
   * The bins that later attempts are likely to empty, so that what is moved there would move twice.
   */
  private Set<Bin> doomed(List<Bin> worstFirst, double[] slack) {
    Set<Bin> doomed = new HashSet<>();
    double[] left = slack.clone();
    long moves = referee.movesLeft();
    for (int i = 0; problem.rearranges() && i < worstFirst.size(); i++) {
      Bin bin = worstFirst.get(i);
      add(left, bin.type.room, -1);
      moves -= bin.items.size();
      if (moves < 0 || !isEnough(left)) {
        break;
      }
      doomed.add(bin);
    }
    return doomed;
  }

  private boolean attempt(Exchange exchange, List<Bin> open, Set<Bin> doomed, Budget budget) {
    List<Item> pool = exchange.closed.stream().flatMap(bin -> bin.items.stream()).toList();
    pool.forEach(layout::take);
    List<Bin> bins = new ArrayList<>(exchange.opened);
    List<Bin> lastResort = new ArrayList<>();
    open.stream()
        .filter(bin -> !exchange.closed.contains(bin))
        .forEach(bin -> (doomed.contains(bin) ? lastResort : bins).add(bin));
    // With one class there is only one thing to try, so that gets long runs soon.
    double growth = Math.pow(classes.size() == 1 && !problem.rearranges() ? 4 : 1.1, failures);
    Budget steps = budget.part((FIRST_STEPS + 4.0 * pool.size() * open.size()) * growth);
    return ejections.fit(pool, bins, lastResort, steps)
        ? referee.keepIfBetter()
        : referee.keepIf(false);
  }
}
