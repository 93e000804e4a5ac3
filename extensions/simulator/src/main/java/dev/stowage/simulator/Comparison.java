package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;

/**
 * Offers policies the same shuffled arrivals, none of which ever leaves, over several seeds. This
 * is the experiment of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.
 *
 * <p>Not thread-safe. A bad argument throws {@link IllegalArgumentException}.
 */
public final class Comparison {

  private final Arrivals arrivals;
  private Function<String, Cluster.Builder> clusters = policy -> Cluster.builder();
  private final OwnFigures figures = new OwnFigures();
  private String resource;
  private int fill = 130;
  private int seeds = 10;
  private int compactionSeeds = 3;
  private long firstSeed;
  private LongSupplier ticker = () -> 0;
  private DoubleConsumer progress = done -> {};

  private Comparison(Arrivals arrivals) {
    this.arrivals = arrivals;
    this.resource = arrivals.mainResource();
  }

  /** A comparison on some machines and a workload, which policies are given as their mix. */
  public static Comparison of(List<Machine> machines, List<Request> workload) {
    return new Comparison(new Arrivals(List.copyOf(machines), List.copyOf(workload)));
  }

  /**
   * Makes a fresh builder for a policy, with its settings. The machines, mix and seed are added.
   */
  public Comparison clusters(Function<String, Cluster.Builder> builderFor) {
    clusters = requireNonNull(builderFor, "builderFor");
    return this;
  }

  /** Requests arrive until they ask for this percentage of the capacity; 130 unless set. */
  public Comparison fill(int percent) {
    fill = within("the fill", percent, 1, 1000);
    return this;
  }

  /** Measures the fill in {@code cpu}, {@code memory} or {@code gpu}. */
  public Comparison resource(String resource) {
    arrivals.checkDemanded(resource);
    this.resource = resource;
    return this;
  }

  /** What the fill is measured in. Unless set, the most demanded; GPUs if at least half as much. */
  public String resource() {
    return resource;
  }

  /** The machines that it was given. */
  public List<Machine> machines() {
    return arrivals.machines;
  }

  /** The percentage that {@link #fill(int)} set. */
  public int fill() {
    return fill;
  }

  /** How many of the workload are larger than every machine, and so take no part. */
  public int leftOut() {
    return arrivals.tooLarge;
  }

  /** How many seeds, counting up from the first; 10 from 0 unless set. */
  public Comparison seeds(long first, int count) {
    seeds = within("the number of seeds", count, 1, 1000);
    firstSeed = first;
    return this;
  }

  /** On how many of them to find the fewest machines, which takes about ten runs; 3 unless set. */
  public Comparison compactionSeeds(int count) {
    compactionSeeds = within("the number of compaction seeds", count, 0, 1000);
    return this;
  }

  /**
   * Adds a figure of your own, which is worked out when the {@linkplain PackingResult#cost cost}
   * is, and must be finite. Each seed deals the ids out anew, so know a machine by its labels.
   */
  public Comparison figure(String name, ToDoubleFunction<Snapshot> figure) {
    figures.add(name, figure);
    return this;
  }

  /**
   * A source of nanoseconds, such as {@code System::nanoTime}, without which decision times are 0.
   */
  public Comparison ticker(LongSupplier nanos) {
    ticker = requireNonNull(nanos, "nanos");
    return this;
  }

  /** Told, after each seed of each policy, what part of the work is done, from 0 to 1. */
  public Comparison onProgress(DoubleConsumer progress) {
    this.progress = requireNonNull(progress, "progress");
    return this;
  }

  /**
   * Runs some policies, and gives their results in the same order.
   *
   * @throws dev.stowage.core.PolicyException if one throws
   */
  public List<PackingResult> run(List<String> policies) {
    if (policies.isEmpty()) {
      return List.of();
    }
    Arrivals booked = arrivals.asBookedBy(clusters.apply(policies.get(0)).build());
    int compactions = Math.min(seeds, compactionSeeds);
    double total = policies.size() * (seeds + 8.0 * compactions);
    double done = 0;
    List<Packings> results = policies.stream().map(Packings::new).toList();
    for (int i = 0; i < seeds; i++) {
      long seed = firstSeed + i;
      Arrivals.Draw draw = booked.draw(seed, resource, fill);
      for (Packings result : results) {
        Function<List<Machine>, Cluster> clusterOf =
            machines ->
                clusters
                    .apply(result.policy())
                    .machines(machines)
                    .mix(booked.workload)
                    .seed(seed)
                    .build();
        result.add(
            new Packing(
                clusterOf.apply(draw.machines()),
                result.policy(),
                draw,
                resource,
                fill,
                ticker,
                figures));
        if (i < compactions) {
          result.addCompaction(new Compaction(clusterOf, result.policy(), draw).fewestMachines());
        }
        done += i < compactions ? 9 : 1;
        progress.accept(done / total);
      }
    }
    return List.copyOf(results);
  }

  private static int within(String what, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + " must be from " + least + " to " + most + ", not " + value);
    }
    return value;
  }
}
