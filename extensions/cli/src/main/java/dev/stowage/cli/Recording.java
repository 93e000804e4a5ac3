package dev.stowage.cli;

import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.simulator.LogEntry;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What the charts of one simulated run need, in memory that does not grow with its events. */
final class Recording {
  /**
   * Totals up to one moment after the first submission. The resource-seconds are by resource, then
   * by queue in the figures' order.
   */
  record Sample(double seconds, List<double[]> resourceSeconds, long evictions, int waiting) {}

  private static final class MachineUse {
    final double[] now = new double[Words.RESOURCES.size()];
    final double[] summed = new double[Words.RESOURCES.size()];
    double countedTo;
  }

  final List<Sample> samples = new ArrayList<>();

  /** For each code, the seconds that containers waited for it, judged from the samples. */
  final Map<String, Double> secondsByReason = new TreeMap<>();

  private final Map<String, MachineUse> machines = new HashMap<>();
  private final Function<String, Resources> amountsOf;
  private Duration start = Duration.ZERO;
  private Map<String, Integer> lastReasons = Map.of();

  Recording(Function<String, Resources> amountsOf) {
    this.amountsOf = amountsOf;
  }

  void log(LogEntry entry) {
    int sign =
        switch (entry.kind()) {
          case STARTED -> 1;
          case FINISHED, EVICTED, LOST -> -1;
          default -> 0;
        };
    if (sign == 0) {
      return;
    }
    MachineUse use = machines.computeIfAbsent(entry.machine(), id -> new MachineUse());
    Resources amounts = amountsOf.apply(entry.container());
    double seconds = entry.time().toMillis() / 1000.0;
    for (int r = 0; r < use.now.length; r++) {
      use.summed[r] += use.now[r] * (seconds - use.countedTo);
      use.now[r] += (double) sign * amounts.get(Words.RESOURCES.get(r));
    }
    use.countedTo = seconds;
  }

  void sample(Duration time, Figures figures) {
    start = samples.isEmpty() ? time : start;
    double seconds = time.minus(start).toMillis() / 1000.0;
    double passed = samples.isEmpty() ? 0 : seconds - samples.get(samples.size() - 1).seconds;
    lastReasons.forEach((code, count) -> secondsByReason.merge(code, count * passed, Double::sum));
    lastReasons = figures.waitingByReason();
    List<double[]> resourceSeconds =
        Words.RESOURCES.stream()
            .map(
                resource ->
                    figures.queues().stream()
                        .mapToDouble(queue -> queue.resourceSeconds(resource))
                        .toArray())
            .toList();
    QueueFigures root = figures.queues().get(0);
    samples.add(new Sample(seconds, resourceSeconds, root.evictions(), root.waiting()));
  }

  /** In seconds, from the first submission. */
  double length() {
    return samples.isEmpty() ? 0 : samples.get(samples.size() - 1).seconds;
  }

  /** A machine's mean use over the run. */
  double meanUse(String machineId, String resource) {
    MachineUse use = machines.get(machineId);
    double length = length();
    return use == null || length == 0 ? 0 : use.summed[Words.RESOURCES.indexOf(resource)] / length;
  }
}
