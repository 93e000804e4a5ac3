package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;

/** kube-scheduler's two scores of CPU and memory. A resource that a machine lacks is left out. */
final class ResourceScores {
  static final ScorePart FIT =
      BuiltinPolicy.bySize("NodeResourcesFit", ResourceScores::leastAllocated);

  static final ScorePart BALANCE =
      BuiltinPolicy.bySize("NodeResourcesBalancedAllocation", ResourceScores::balanced)
          .when(
              (request, cluster) ->
                  request.resources().milliCpu() > 0 || request.resources().memoryBytes() > 0);

  private ResourceScores() {}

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

  private static long percentLeft(long capacity, long used, long asked) {
    if (asked >= capacity - used) {
      return 0;
    }
    long left = capacity - used - asked;
    return left <= Long.MAX_VALUE / TOP ? left * TOP / capacity : left / (capacity / TOP);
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
