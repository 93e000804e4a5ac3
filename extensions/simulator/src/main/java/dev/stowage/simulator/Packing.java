package dev.stowage.simulator;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.core.Snapshot;
import dev.stowage.core.Verdict;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.spi.Resources;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** One policy on one seed's arrivals, and what came of it. Shares are in percent. */
final class Packing {
  /** Stranding asks every machine about each shape, so with more than these it takes the first. */
  private static final int MOST_SHAPES = 500;

  private static final int COUNT = Dimensions.NAMES.size();

  /** By resource, then by the percentage arrived. */
  final double[][] allocated;

  final double[] stranded = new double[COUNT];
  final double refused;
  final double decisionNanos;
  final Map<String, Resources> free = new LinkedHashMap<>();

  /** The cluster when the workload had arrived once. */
  final AfterWorkload afterWorkload;

  record AfterWorkload(
      OptionalDouble pricePerHour, double imbalance, double refused, Map<String, Double> own) {
    static AfterWorkload of(Cluster cluster, double refused, OwnFigures figures) {
      Snapshot snapshot = cluster.snapshot();
      FleetMeter meter = FleetMeter.of(snapshot);
      boolean priced =
          snapshot.machines().stream().allMatch(each -> each.pricePerHour().isPresent());
      return new AfterWorkload(
          priced ? meter.pricePerHour() : OptionalDouble.empty(),
          meter.imbalance(),
          refused,
          figures.of(() -> snapshot));
    }
  }

  private final double[] capacity = new double[COUNT];

  Packing(
      Cluster cluster,
      String policy,
      Arrivals.Draw draw,
      String resource,
      int fill,
      LongSupplier ticker,
      OwnFigures figures) {
    Arrays.setAll(capacity, i -> Arrivals.capacity(draw.machines(), Dimensions.NAMES.get(i)));
    Curves curves = new Curves(Dimensions.NAMES.indexOf(resource), fill);
    long[] nanos = new long[draw.filling().size()];
    IntPredicate refuses =
        i -> {
          Request request = draw.filling().get(i);
          long start = ticker.getAsLong();
          boolean placed = cluster.place(request, policy).isAccepted();
          nanos[i] = ticker.getAsLong() - start;
          curves.add(request.resources(), placed ? request.resources() : Resources.NONE);
          return !placed;
        };
    int firstRound = Math.min(draw.once().size(), nanos.length);
    long refusals = IntStream.range(0, firstRound).filter(refuses).count();
    afterWorkload = AfterWorkload.of(cluster, 100.0 * refusals / Math.max(1, firstRound), figures);
    refusals += IntStream.range(firstRound, nanos.length).filter(refuses).count();
    allocated = curves.means();
    refused = 100.0 * refusals / Math.max(1, draw.filling().size());
    // The median, which the JVM's warm-up and pauses hardly move.
    Arrays.sort(nanos);
    decisionNanos = nanos.length == 0 ? 0 : (double) nanos[nanos.length / 2];
    Snapshot end = cluster.snapshot();
    draw.ownIds().forEach((id, own) -> free.put(own, end.machine(id).orElseThrow().free()));
    measureStranded(cluster, policy, end.machines(), draw.once());
  }

  private double percent(double amount, int resource) {
    return capacity[resource] == 0 ? 0 : 100 * amount / capacity[resource];
  }

  private void measureStranded(
      Cluster cluster, String policy, List<MachineStatus> machines, List<Request> workload) {
    Map<RequestShape, Integer> shapes = new LinkedHashMap<>();
    for (Request request : workload) {
      RequestShape shape = request.shape();
      if (shapes.size() < MOST_SHAPES || shapes.containsKey(shape)) {
        shapes.merge(shape, 1, Integer::sum);
      }
    }
    double[] demand = new double[COUNT];
    double[] unreached = new double[COUNT];
    shapes.forEach(
        (shape, count) -> {
          Request next = shape.named("-");
          List<Verdict> verdicts = cluster.explain(next, policy).verdicts();
          for (int r = 0; r < COUNT; r++) {
            String resource = Dimensions.NAMES.get(r);
            double asked = (double) count * next.resources().get(resource);
            demand[r] += asked;
            for (int m = 0; m < machines.size(); m++) {
              unreached[r] +=
                  verdicts.get(m).feasible() ? 0 : asked * machines.get(m).free().get(resource);
            }
          }
        });
    Arrays.setAll(stranded, r -> demand[r] == 0 ? 0 : percent(unreached[r] / demand[r], r));
  }

  /** What was allocated after each arrival, gathered by the whole percentage that had arrived. */
  private final class Curves {
    private final int measure;
    private final double[] now = new double[COUNT];
    private final double[][] sums;
    private final double[][] latest;
    private final int[] steps;
    private double arrived;

    Curves(int measure, int fill) {
      this.measure = measure;
      sums = new double[COUNT][fill + 1];
      latest = new double[COUNT][fill + 1];
      steps = new int[fill + 1];
    }

    void add(Resources asked, Resources placed) {
      arrived += (double) asked.get(Dimensions.NAMES.get(measure));
      int column = (int) Math.round(percent(arrived, measure));
      steps[column]++;
      for (int r = 0; r < COUNT; r++) {
        now[r] += (double) placed.get(Dimensions.NAMES.get(r));
        latest[r][column] = percent(now[r], r);
        sums[r][column] += latest[r][column];
      }
    }

    /** A percentage that the arrivals jumped over has what the last before it left. */
    double[][] means() {
      for (int r = 0; r < COUNT; r++) {
        double left = 0;
        for (int column = 0; column < steps.length; column++) {
          sums[r][column] = steps[column] == 0 ? left : sums[r][column] / steps[column];
          left = steps[column] == 0 ? left : latest[r][column];
        }
      }
      return sums;
    }
  }
}
