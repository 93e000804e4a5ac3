package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Scorer;

/** kube-scheduler's two scores of CPU and memory. A resource that a machine lacks is left out. */
final class ResourceScores {
  private ResourceScores() {}

  static ScorePart fit(long weight, Scorer strategy) {
    return ScorePart.of("NodeResourcesFit", weight, strategy).dependsOn(RequestField.RESOURCES);
  }

  static ScorePart balance(long weight) {
    return ScorePart.of("NodeResourcesBalancedAllocation", weight, ResourceScores::balanced)
        .dependsOn(RequestField.RESOURCES)
        .when(
            (request, cluster) ->
                request.resources().milliCpu() > 0 || request.resources().memoryBytes() > 0);
  }

  /** The mean share left free, by estimated use: there a pod without requests still counts. */
  static long leastAllocated(RequestView request, MachineView machine) {
    Resources capacity = machine.capacity();
    Resources used = machine.estimatedUse();
    Resources asked = request.estimatedUse();
    long sum =
        percentLeft(capacity.milliCpu(), used.milliCpu(), asked.milliCpu())
            + percentLeft(capacity.memoryBytes(), used.memoryBytes(), asked.memoryBytes());
    return capacity.milliCpu() > 0 && capacity.memoryBytes() > 0 ? sum / 2 : sum;
  }

  static long percentLeft(long capacity, long used, long asked) {
    return asked >= capacity - used ? 0 : percent(capacity - used - asked, capacity);
  }

  static long percent(long part, long whole) {
    return part <= Long.MAX_VALUE / TOP ? part * TOP / whole : part / (whole / TOP);
  }

  /** High when the shares of CPU and memory that would be reserved are close. */
  static long balanced(RequestView request, MachineView machine) {
    Resources capacity = machine.capacity();
    if (capacity.milliCpu() == 0 || capacity.memoryBytes() == 0) {
      return TOP;
    }

    Resources asked = request.resources();
    double cpu = shareReserved(capacity.milliCpu(), machine.freeMilliCpu() - asked.milliCpu());
    double memory =
        shareReserved(capacity.memoryBytes(), machine.freeMemoryBytes() - asked.memoryBytes());
    return (long) ((1 - Math.abs((cpu - memory) / 2)) * TOP);
  }

  private static double shareReserved(long capacity, long left) {
    return left <= 0 ? 1 : (double) (capacity - left) / capacity;
  }
}
