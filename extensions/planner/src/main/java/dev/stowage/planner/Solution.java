package dev.stowage.planner;

import dev.stowage.core.Plan;
import java.util.List;
import java.util.Map;

/** What a {@link Planner} found. The ledger has checked all of it, and nothing has changed yet. */
public interface Solution {
  /** Whether every container that was to be placed has a machine. */
  enum Status {
    /** Yes. This is also the status of any rearrangement. */
    COMPLETE,
    /** No, and it is proven that there is no way to place them all. */
    IMPOSSIBLE,
    /** No, but there may be a way that more effort would find. */
    NOT_FOUND
  }

  /** One step of a rearrangement. The container fits its new machine at that moment. */
  interface Move {
    /** Its name. */
    String container();

    /** The machine that it leaves. */
    String from();

    /** The machine that it goes to. */
    String to();
  }

  /** How a goal came out. */
  interface Figure {
    /** Its value in the cluster as it is. */
    double before();

    /** Its value after the plan. */
    double after();

    /**
     * No plan does better that places the same containers, and is as good by the earlier goals. It
     * may be that none does as well.
     */
    double lowerBound();
  }

  /** Whether all are placed, and if not, whether they could be. */
  Status status();

  /** Whether it is proven that no plan places more, or does better by the first goal. */
  boolean isOptimal();

  /**
   * Buys, places and moves all that this says. It is refused whole if the cluster has since got in
   * the way.
   */
  Plan plan();

  /** The machine of each container that is placed, by its name, in the order of the plan. */
  Map<String, String> placements();

  /** The names of the containers that are not, in the order in which they were given. */
  List<String> unplaced();

  /** No plan places more containers than this. */
  int mostPlaceable();

  /** The machines to buy, each under the id that it is given: {@code new-NAME-1} and so on. */
  Map<String, Buyable> bought();

  /** The moves, in order. A container may move twice, where that lets two others change places. */
  List<Move> moves();

  /**
   * How one of the goals came out.
   *
   * @throws IllegalArgumentException if it was not among them
   */
  Figure figure(Goal goal);
}
