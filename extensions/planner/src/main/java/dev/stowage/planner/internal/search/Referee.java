package dev.stowage.planner.internal.search;

import dev.stowage.planner.internal.model.Layout;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps an attempt or takes it back. In a rearrangement it also keeps the moves that led here,
 * which can always be made.
 */
public final class Referee {
  private final Layout layout;
  private final Sequencer sequencer;

  /** The moves of each attempt that was kept. */
  public final List<List<Layout.Change>> batches = new ArrayList<>();

  private int moves;
  private int unplaced;
  private int violations;
  private double[] costs = {};

  public Referee(Layout layout) {
    this.layout = layout;
    this.sequencer = new Sequencer(layout);
    keep();
  }

  /** Keeps the layout as it is, with no question. */
  void keep() {
    layout.begin();
    unplaced = layout.unplaced();
    violations = layout.violations();
    costs = layout.costs().clone();
  }

  /** Keeps the attempt if it places more, or as many for less. */
  boolean keepIfBetter() {
    return keepIf(
        layout.unplaced() < unplaced
            || (layout.unplaced() == unplaced && Layout.compare(layout.costs(), costs) < 0));
  }

  /** Keeps the attempt if it is wanted, breaks no more rules, and can be carried out. */
  boolean keepIf(boolean wanted) {
    boolean kept =
        wanted && layout.violations() <= violations && (!layout.problem.rearranges() || addMoves());
    if (kept) {
      keep();
    } else {
      layout.undo();
    }
    return kept;
  }

  private boolean addMoves() {
    List<Layout.Change> changes = layout.changes();
    Sequencer.Order order = changes.size() > movesLeft() ? null : sequencer.order(changes);
    if (order == null || !order.isWhole() || order.steps().size() > movesLeft()) {
      return false;
    }
    batches.add(order.steps());
    moves += order.steps().size();
    return true;
  }

  int movesLeft() {
    return layout.problem.task.maxMoves() - moves;
  }

  /** As of the last attempt that was kept. */
  int violations() {
    return violations;
  }

  /**
   * Keeps a layout that is known to be within reach of the start, in place of all the moves so far.
   */
  void restartHere() {
    batches.clear();
    batches.add(
        layout.problem.rearranges() ? sequencer.order(sequencer.netChanges()).steps() : List.of());
    moves = batches.get(0).size();
    keep();
  }

  /**
   * The shortest way that is known from the start to the present layout, in parts that are each
   * worth making.
   */
  public List<List<Layout.Change>> route() {
    Sequencer.Order direct = sequencer.order(sequencer.netChanges());
    return !layout.problem.rearranges() || (direct.isWhole() && direct.steps().size() < moves)
        ? List.of(direct.steps())
        : batches;
  }
}
