package dev.stowage.benchmarks;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Steps of one stop and one placement, as machines come and go and under constraints. Machines lie
 * in three zones and in racks of 50, and have four containers each, of 16 sizes.
 */
public final class Steps {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String HOST = "kubernetes.io/hostname";
  private static final String RACK = "rack";
  private static final int RACK_SIZE = 50;
  private static final int REPLICAS = 100;
  private static final int SIZES = 16;

  /** What a step has besides the stop and the placement. */
  public enum Kind {
    PLAIN,
    /** A machine is added before, at a random place in id order, and dropped after. */
    MACHINE_CHURN,
    /** Each request selects one rack. */
    RACK_SELECTOR,
    /** Each request selects one zone. */
    ZONE_SELECTOR,
    /** Applications of 100 replicas have host anti-affinity and a zone spread. */
    APART_AND_SPREAD,
    /** The same, where the machines of one zone are four times as large as the others. */
    UNEVEN_ZONES,
    /** One machine in a hundred has a taint that requests would rather avoid. */
    SOFT_TAINTS,
    /** Applications have the two preferred spreads that Kubernetes gives a Deployment's pods. */
    DEFAULT_SPREADS
  }

  private final int machines;
  private final String policy;
  private final Kind kind;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Cluster cluster;
  private final String[] names;

  /** For each application, a request of each size. */
  private final Request[][] shapes;

  private final Machine[] visitors;

  Steps(int machines, String policy, Kind kind) {
    this(machines, Policies.discover(), policy, kind);
  }

  Steps(int machines, Policies policies, String policy, Kind kind) {
    this.machines = machines;
    this.policy = policy;
    this.kind = kind;
    cluster =
        Cluster.builder()
            .policies(policies)
            .machines(IntStream.range(0, machines).mapToObj(i -> machine(Fleet.id(i), i)).toList())
            .build();
    visitors =
        random
            .ints(1024, 0, machines)
            .mapToObj(i -> machine(Fleet.id(i) + "+", i))
            .toArray(Machine[]::new);
    names = IntStream.range(0, 4 * machines).mapToObj(i -> "container-" + i).toArray(String[]::new);
    // Equal shapes are one object, so that a plain step pays no cache miss to find its request.
    Map<Request, Request[]> distinct = new HashMap<>();
    shapes =
        IntStream.range(0, names.length / REPLICAS)
            .mapToObj(app -> distinct.computeIfAbsent(shape(app, 0), unused -> shapesOf(app)))
            .toArray(Request[][]::new);
    // Scoring every machine for every container would take minutes.
    String filler =
        kind == Kind.DEFAULT_SPREADS || policies.get(policy).id() >= 100 ? "most-free-cpu" : policy;
    for (int round = 0; round < 2; round++) {
      for (int container = 0; container < names.length; container++) {
        replace(container, filler).orThrow();
      }
    }
  }

  Accepted next() {
    int container = random.nextInt(names.length);
    if (kind != Kind.MACHINE_CHURN) {
      return replace(container, policy).orThrow();
    }
    Machine visitor = visitors[random.nextInt(visitors.length)];
    cluster.addMachine(visitor).orThrow();
    Accepted placed = replace(container, policy).orThrow();
    if (!cluster.dropMachine(visitor.id()).orThrow().containers().isEmpty()) {
      // What went with the machine is placed again, or the cluster would drain.
      placed = cluster.place(placed.container().request(), policy).orThrow();
    }
    return placed;
  }

  private Outcome replace(int container, String by) {
    cluster.stop(names[container]);
    return cluster.place(
        shapes[container / REPLICAS][random.nextInt(SIZES)].named(names[container]), by);
  }

  private Machine machine(String id, int number) {
    int zone = number / RACK_SIZE % 3;
    long scale = kind == Kind.UNEVEN_ZONES && zone == 0 ? 4 : 1;
    Machine.Builder machine =
        Machine.builder(
                id,
                Resources.ofUnits(
                    scale * Fleet.MIXED.cpu(number), scale * Fleet.MIXED.memoryMb(number)))
            .label(HOST, id)
            .label(RACK, "rack-" + number / RACK_SIZE)
            .label(ZONE, "zone-" + zone);
    if (kind == Kind.SOFT_TAINTS && number % 100 == 0) {
      machine.taint(new Taint("leaving", "", Taint.Effect.PREFER_NO_SCHEDULE));
    }
    return machine.build();
  }

  private Request[] shapesOf(int application) {
    return IntStream.range(0, SIZES)
        .mapToObj(size -> shape(application, size))
        .toArray(Request[]::new);
  }

  private Request shape(int application, int size) {
    Request.Builder request =
        Request.builder("shape", Resources.ofUnits(1L << (size % 4), 1024L << (size / 4)));
    String app = "app-" + application;
    Selector siblings = Selector.is("app", app);
    return (switch (kind) {
          case PLAIN, MACHINE_CHURN, SOFT_TAINTS -> request;
          case RACK_SELECTOR ->
              request.require(Selector.is(RACK, "rack-" + application % (machines / RACK_SIZE)));
          case ZONE_SELECTOR -> request.require(Selector.is(ZONE, "zone-" + application % 3));
          case APART_AND_SPREAD, UNEVEN_ZONES ->
              request
                  .label("app", app)
                  .affinity(Affinity.apartFrom(siblings, HOST))
                  .spread(Spread.over(ZONE, siblings, 1));
          case DEFAULT_SPREADS ->
              request
                  .label("app", app)
                  .spread(Spread.over(HOST, siblings, 3).preferredWhereLabelled())
                  .spread(Spread.over(ZONE, siblings, 5).preferredWhereLabelled());
        })
        .build();
  }
}
