package dev.stowage.planner;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.planner.internal.Solver;
import dev.stowage.planner.internal.model.Task;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Decides about many containers together: where to place them and what to buy for them, or how to
 * rearrange those that run. It places the most, and then follows its goals in their order.
 *
 * <pre>{@code
 * Solution solution = Planner.on(cluster).place(requests).goals(Goal.fewestMachines()).solve();
 * cluster.commit(solution.plan());
 * }</pre>
 *
 * <p>It is deterministic, and changes nothing. Not thread-safe. A bad argument throws {@link
 * IllegalArgumentException}.
 */
public final class Planner {
  private final Cluster cluster;
  private final List<Task.Entry> entries = new ArrayList<>();
  private final Map<String, Buyable> buyables = new LinkedHashMap<>();
  private Predicate<Container> movable = container -> false;
  private Predicate<Container> isDaemon = container -> false;
  private boolean moves;
  private Function<Request, Optional<String>> policyOf = request -> Optional.empty();
  private Predicate<String> isOpen = id -> true;
  private BiPredicate<Request, Machine> allows = Task.ALLOWS_ALL;
  private List<Goal> goals = List.of();
  private int maxMoves = Integer.MAX_VALUE;
  private double effort = 1;
  private int gangs;

  private Planner(Cluster cluster) {
    this.cluster = requireNonNull(cluster, "cluster");
  }

  /**
   * Plans for a cluster as it is when {@link #solve} is called, which may be inside a what-if. The
   * cluster is locked meanwhile, so give a {@linkplain Cluster.Builder#from copy} of one that
   * others use.
   */
  public static Planner on(Cluster cluster) {
    return new Planner(cluster);
  }

  /**
   * Plans for a snapshot, with the policies that are discovered. The plan suits the snapshot's
   * cluster.
   */
  public static Planner on(Snapshot snapshot) {
    return on(Cluster.builder().from(snapshot).build());
  }

  /** Adds containers to place, as many of them as it can. */
  public Planner place(Collection<Request> requests) {
    requests.forEach(request -> entries.add(new Task.Entry(request, Task.ALONE)));
    return this;
  }

  /**
   * Adds containers that are placed all together or not at all. If not all such fit, the earlier
   * are preferred.
   */
  public Planner placeWhole(Collection<Request> gang) {
    int number = gang.size() == 1 ? Task.ALONE : gangs++;
    gang.forEach(request -> entries.add(new Task.Entry(request, number)));
    return this;
  }

  /**
   * Rearranges the cluster, in place of placing anything. Only running containers that pass the
   * test may move, and of those, none that a staying container's required affinity selects.
   */
  public Planner move(Predicate<Container> movable) {
    this.movable = requireNonNull(movable, "movable");
    moves = true;
    return this;
  }

  /**
   * Says which containers belong to their machines. They never move, and a machine with nothing
   * else counts as empty.
   */
  public Planner daemons(Predicate<Container> isDaemon) {
    this.isDaemon = requireNonNull(isDaemon, "isDaemon");
    return this;
  }

  /** Allows at most this many moves; any number unless set. */
  public Planner maxMoves(int most) {
    checkArgument(most >= 0, "the most moves cannot be negative: %s", most);
    maxMoves = most;
    return this;
  }

  /** Lets it buy a kind of machine. */
  public Planner mayBuy(Buyable buyable) {
    checkArgument(
        buyables.putIfAbsent(buyable.name(), buyable) == null,
        "there are two kinds of machine named %s",
        buyable.name());
    return this;
  }

  /**
   * Puts containers only on those of the cluster's machines whose ids pass a test, or on new ones.
   */
  public Planner among(Predicate<String> machineIds) {
    isOpen = requireNonNull(machineIds, "machineIds");
    return this;
  }

  /**
   * Puts a container only on a machine with which it passes a test. The test must not read the
   * machine's id.
   */
  public Planner allowing(BiPredicate<Request, Machine> test) {
    allows = requireNonNull(test, "test");
    return this;
  }

  /** Has a policy's veto hold for every container. Its scores play no part. */
  public Planner policy(String policy) {
    requireNonNull(policy, "policy");
    return policies(request -> Optional.of(policy));
  }

  /** The same, where each container has its own policy or none. */
  public Planner policies(Function<Request, Optional<String>> policyOf) {
    this.policyOf = requireNonNull(policyOf, "policyOf");
    return this;
  }

  /**
   * What to keep low, the most important first. A later goal only breaks the ties of an earlier
   * one.
   */
  public Planner goals(Goal... inOrder) {
    goals = List.of(inOrder);
    return this;
  }

  /**
   * How long to search, as a multiple of the usual number of steps; 1 unless set. That takes about
   * a second for some hundreds of containers. With 0 it gives its first answer, though a case of
   * about eight is still solved exactly. It stops sooner when it has proven its answer.
   */
  public Planner effort(double multiple) {
    checkArgument(
        multiple >= 0 && multiple <= 1e6, "the effort must be from 0 to 1000000, not %s", multiple);
    effort = multiple;
    return this;
  }

  /**
   * Searches, and has the ledger check what it finds.
   *
   * @throws IllegalArgumentException if a name is repeated or in use, a policy is unknown, or it
   *     was told both to place and to move
   * @throws dev.stowage.core.PolicyException if a policy throws
   */
  public Solution solve() {
    checkArgument(!moves || entries.isEmpty(), "one plan either places containers or moves them");
    return Solver.solve(
        cluster,
        new Task(
            List.copyOf(entries),
            moves ? movable.and(isDaemon.negate()) : null,
            isDaemon,
            List.copyOf(buyables.values()),
            isOpen,
            allows,
            policyOf,
            goals,
            maxMoves,
            effort));
  }
}
