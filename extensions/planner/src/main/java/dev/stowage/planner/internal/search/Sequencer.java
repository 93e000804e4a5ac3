package dev.stowage.planner.internal.search;

import static java.util.stream.Collectors.toSet;

import dev.stowage.planner.internal.model.Bin;
import dev.stowage.planner.internal.model.Item;
import dev.stowage.planner.internal.model.Layout;
import dev.stowage.planner.internal.model.Spot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Puts changes into an order in which each is admitted when it is made. */
public final class Sequencer {
  private final Layout layout;

  public Sequencer(Layout layout) {
    this.layout = layout;
  }

  /** All that differs from the start. */
  public List<Layout.Change> netChanges() {
    return layout.problem.items.stream()
        .map(item -> new Layout.Change(item, item.start(), item.spot()))
        .filter(change -> !change.from().isSameAs(change.to()))
        .toList();
  }

  /**
   * Orders changes that the layout has already made, and leaves it as it is. Where running items
   * wait for each other, one steps aside to a third bin first.
   *
   * @return those that could be ordered. There are others if {@link Order#isWhole} is false
   */
  public Order order(List<Layout.Change> changes) {
    changes.forEach(change -> layout.take(change.item()));
    changes.forEach(change -> layout.move(change.item(), change.from()));
    List<Layout.Change> steps = new ArrayList<>(changes.size());
    List<Layout.Change> waiting = new ArrayList<>(changes);
    Set<Item> steppedAside = new HashSet<>();
    boolean progress = true;
    while (progress && !waiting.isEmpty()) {
      progress =
          waiting.removeIf(change -> step(change.item(), change.to(), steps))
              || stepAside(waiting, steppedAside, steps);
    }
    waiting.forEach(change -> layout.move(change.item(), change.to()));
    return new Order(steps, waiting.isEmpty());
  }

  /** Steps that can be made one after the other. */
  public record Order(List<Layout.Change> steps, boolean isWhole) {}

  private boolean step(Item item, Spot to, List<Layout.Change> steps) {
    Spot from = item.spot();
    layout.take(item);
    // Going back to its own machine is a move like any other, which a cordon there forbids.
    boolean admitted =
        to.bin() != null
            && layout.admits(item, to)
            && layout.problem.couldTake(to.bin().type, item.kind);
    layout.move(item, admitted ? to : from);
    if (admitted) {
      steps.add(new Layout.Change(item, from, to));
    }
    return admitted;
  }

  private boolean stepAside(
      List<Layout.Change> waiting, Set<Item> steppedAside, List<Layout.Change> steps) {
    if (!layout.problem.rearranges()) {
      return false;
    }
    Set<Bin> wanted =
        waiting.stream().flatMap(change -> Stream.ofNullable(change.to().bin())).collect(toSet());
    for (Layout.Change change : waiting) {
      Item item = change.item();
      if (wanted.contains(item.bin()) && steppedAside.add(item)) {
        for (Bin bin : layout.problem.bins) {
          if (!wanted.contains(bin)
              && !(bin.isNew() && bin.items.isEmpty())
              && layout.admits(item, bin)
              && !layout.isVetoed(item, bin)
              && step(item, layout.spots(item, bin).get(0), steps)) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
