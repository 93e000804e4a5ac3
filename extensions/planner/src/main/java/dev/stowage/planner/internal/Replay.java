package dev.stowage.planner.internal;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import dev.stowage.core.Cluster;
import dev.stowage.core.Placement;
import dev.stowage.core.Plan;
import dev.stowage.core.WhatIf;
import dev.stowage.planner.Buyable;
import dev.stowage.planner.Solution;
import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.BinClass;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Kind;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Problem;
import dev.stowage.planner.internal.model.Spot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Has the ledger carry out a layout in a what-if, and brings the layout into line with whatever it
 * refuses.
 */
final class Replay {
  /** How many bins the ledger is asked about for an item that it has refused. */
  private static final int MOST_TRIES = 64;

  private record Hop(String container, String from, String to) implements Solution.Move {}

  private final Cluster cluster;
  private final WhatIf whatIf;
  private final Layout layout;
  private final Map<Bin, String> newIds = new HashMap<>();
  private final Multiset<Buyable> numbered = HashMultiset.create();

  final Map<String, Buyable> bought = new LinkedHashMap<>();
  final Map<String, String> placements = new LinkedHashMap<>();
  final List<Solution.Move> moves = new ArrayList<>();

  /** Whether the ledger refused anything, or took what the search could not place. */
  boolean differs;

  Replay(Cluster cluster, WhatIf whatIf, Layout layout) {
    this.cluster = cluster;
    this.whatIf = whatIf;
    this.layout = layout;
    layout.problem.items.forEach(layout::take);
    layout.problem.items.forEach(item -> layout.move(item, item.start()));
  }

  /**
   * @param planned the items that the search placed, even if it found no order for them
   */
  void place(List<Layout.Change> steps, List<Item> planned) {
    steps.forEach(step -> make(step.item(), step.to()));
    differs = planned.stream().anyMatch(item -> item.bin() == null);
    if (differs || !layout.problem.isExact()) {
      placeWhatIsLeft();
    }
  }

  /**
   * A veto that follows what a machine has is not in the model, so the ledger is asked bin by bin.
   */
  private void placeWhatIsLeft() {
    Problem problem = layout.problem;
    Set<Kind> failed = new HashSet<>();
    for (Item item :
        problem.items.stream()
            .filter(each -> each.bin() == null)
            .sorted(comparingDouble(each -> -each.kind.bulk))
            .toList()) {
      if (!failed.contains(item.kind) || item.policy != null) {
        Predicate<Bin> hasRoom =
            bin -> problem.couldTake(bin.type, item.kind) && Layout.fits(item.size, bin.room);
        List<Bin> bins =
            new ArrayList<>(
                problem.bins.stream()
                    .filter(bin -> bin.isPaidFor() && hasRoom.test(bin))
                    .sorted(comparingDouble(bin -> -problem.bulkOf(bin.room)))
                    .limit(MOST_TRIES)
                    .toList());
        problem.classes.stream()
            .sorted(comparingDouble(BinClass::price))
            .flatMap(type -> Stream.ofNullable(problem.spare(type, bin -> true)))
            .filter(hasRoom)
            .limit(MOST_TRIES)
            .forEach(bins::add);
        if (bins.stream()
            .anyMatch(
                bin -> layout.mayTake(item, bin) && make(item, layout.spots(item, bin).get(0)))) {
          differs = true;
        } else {
          failed.add(item.kind);
        }
      }
    }
  }

  /** Makes each batch whole, and passes over one that is refused. False if any was. */
  boolean move(List<List<Layout.Change>> batches) {
    for (List<Layout.Change> batch : batches) {
      WhatIf.Savepoint start = whatIf.savepoint();
      Set<String> boughtBefore = Set.copyOf(bought.keySet());
      int movesBefore = moves.size();
      layout.begin();
      if (!batch.stream()
          .allMatch(
              step -> step.item().bin() == step.from().bin() && make(step.item(), step.to()))) {
        whatIf.rollBackTo(start);
        layout.undo();
        moves.subList(movesBefore, moves.size()).clear();
        bought.keySet().retainAll(boughtBefore);
        newIds.values().retainAll(boughtBefore);
        differs = true;
      }
    }
    return !differs;
  }

  private boolean make(Item item, Spot spot) {
    Bin bin = requireNonNull(spot.bin());
    Buyable buyable = newIds.containsKey(bin) ? null : bin.type.buyable;
    String id = buyable != null ? nextId(buyable) : idOf(bin);
    Plan.Builder plan = buyable == null ? Plan.builder() : buyable.adding(id);
    Bin from = item.bin();
    if (from != null) {
      plan.stop(item.request.name());
    }
    Placement placement =
        Placement.on(id)
            .withDevices(
                spot.devices().length == item.request.gpus().devices()
                    ? Ints.asList(spot.devices())
                    : List.of());
    if (!whatIf
        .commit(
            plan.place(
                    item.request,
                    item.policy == null ? placement : placement.withPolicy(item.policy))
                .build())
        .isAccepted()) {
      return false;
    }
    if (buyable != null) {
      newIds.put(bin, id);
      bought.put(id, buyable);
    }
    if (from == null) {
      placements.put(item.request.name(), id);
    } else {
      moves.add(new Hop(item.request.name(), idOf(from), id));
    }
    layout.move(item, spot);
    return true;
  }

  private String idOf(Bin bin) {
    return newIds.getOrDefault(bin, bin.machine().id());
  }

  private String nextId(Buyable buyable) {
    while (cluster
        .free("new-" + buyable.name() + "-" + (numbered.count(buyable) + 1))
        .isPresent()) {
      numbered.add(buyable);
    }
    return "new-" + buyable.name() + "-" + (numbered.count(buyable) + 1);
  }
}
