package dev.stowage.policies.builtin;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the GPU requests of a mix need with their GPUs, and which models they insist on. */
final class GpuDemand {
  final Leftovers leftovers;

  private final double milliCpuPerMilliGpu;
  private final double bytesPerMilliGpu;
  private final Map<String, Double> pressure = new HashMap<>();
  private final boolean any;

  GpuDemand(Mix mix, Map<String, Long> supply) {
    List<Mix.Entry> entries =
        mix.entries().stream().filter(entry -> entry.kind().gpus().devices() > 0).toList();
    leftovers = new Leftovers(entries);
    any = !entries.isEmpty();
    double total = entries.stream().mapToDouble(GpuDemand::milliGpu).sum();
    milliCpuPerMilliGpu =
        entries.stream()
                .mapToDouble(entry -> (double) entry.count() * entry.kind().milliCpu())
                .sum()
            / total;
    bytesPerMilliGpu = entries.stream().mapToDouble(Mix.Entry::memoryBytes).sum() / total;
    for (Mix.Entry entry : entries) {
      List<String> models = entry.kind().gpus().models();
      models.forEach(
          model -> pressure.merge(model, milliGpu(entry) / total / models.size(), Double::sum));
    }
    double devices = supply.values().stream().mapToDouble(Long::doubleValue).sum();
    // A model that came later is taken to be as common as each of the others.
    double usual = 1.0 / Math.max(1, Math.max(supply.size(), pressure.size()));
    pressure.replaceAll(
        (model, demand) ->
            demand / (supply.containsKey(model) ? supply.get(model) / devices : usual));
  }

  private static double milliGpu(Mix.Entry entry) {
    return (double) entry.count() * entry.kind().gpus().milliGpu();
  }

  /** The thousandths of free GPU that the free CPU and memory are too little to feed. */
  double unfed(long milliCpu, long memoryBytes, long milliGpu) {
    return any
        ? Math.max(
            0,
            milliGpu
                - Math.min(
                    feeds(milliCpu, milliCpuPerMilliGpu), feeds(memoryBytes, bytesPerMilliGpu)))
        : 0;
  }

  private static double feeds(long free, double perMilliGpu) {
    return perMilliGpu > 0 ? Math.max(0, free) / perMilliGpu : Double.MAX_VALUE;
  }

  /**
   * The share of all GPU demand that names this model, over its share of the devices. A request
   * that names several is split evenly between them.
   */
  double pressureOn(String model) {
    return pressure.getOrDefault(model, 0.0);
  }
}
