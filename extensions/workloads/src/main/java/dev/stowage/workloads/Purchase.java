package dev.stowage.workloads;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.planner.Goal;
import dev.stowage.planner.Planner;
import dev.stowage.planner.Solution;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.internal.Buyer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The machines that some work needs beyond a cluster's own, as the autoscaler would order them. */
public interface Purchase {
  /**
   * Places work on a cluster as one problem: the most that it can, and for that the machines of the
   * lowest price that is found. Nothing is ordered from anywhere, and the work's queues and
   * applications play no part. A gang is placed whole or not at all.
   *
   * @param cluster it gets the machines and the containers, so give it {@linkplain
   *     Cluster.Builder#from a copy} of one that is in use.
   * @param work its policy may veto a machine, but scores play no part
   * @throws IllegalArgumentException if a name is repeated or in use, a gang is not given whole, or
   *     a policy is unknown
   */
  static Purchase make(Cluster cluster, List<Work> work, List<MachineType> types) {
    return make(cluster, work, types, machine -> List.of(), 1);
  }

  /**
   * The same with more settings.
   *
   * @param daemons gives the containers that a new machine comes with
   * @param effort see {@link Planner#effort}
   */
  static Purchase make(
      Cluster cluster,
      List<Work> work,
      List<MachineType> types,
      Function<Machine, List<Request>> daemons,
      double effort) {
    return Buyer.buy(cluster, work, types, daemons, effort);
  }

  /**
   * The planner's answer, whose goal is {@link Goal#lowestPriceToBuy}. Its plan has been committed.
   */
  Solution solution();

  /**
   * The machines to buy, in order, each under the id that it was given: {@code new-TYPE-1} and so
   * on.
   */
  Map<String, MachineType> machines();

  /** The names of the work that still has no place. */
  List<String> refused();

  /** Why not, for each group of that work which has one reason. Empty if there is no type. */
  List<Unsuited> unsuited();

  /** For people: what the types do not say, and that could make the answer wrong. */
  List<String> warnings();

  /** Containers that no machine type would take, for one reason. */
  interface Unsuited {
    /** How many there are. */
    int containers();

    /** The name of the first. */
    String example();

    /** The type that is nearest to taking them. */
    String type();

    /**
     * A {@linkplain Reason#code reason's code}, {@code max-reached} or {@code not-with-the-rest}.
     */
    String code();

    /** For people. The words may change. */
    String message();
  }
}
