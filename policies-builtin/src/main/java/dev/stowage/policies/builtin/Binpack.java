package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import java.util.List;

/**
 * Scores how full a machine would be with the request on it: the mean share in use of its CPU, its
 * memory and, where it has them, its GPUs, in billionths.
 */
@AutoService(PlacementPolicy.class)
public final class Binpack extends BuiltinPolicy {
  static final double FULL = 1e9;

  public Binpack() {
    super(2, "binpack", "the fullest machine that fits", ScoreScope.SHAPE);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return List.of(bySize(name(), this));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return fullness(request, machine);
  }

  static long fullness(RequestView request, MachineView machine) {
    Resources asked = request.resources();

    Resources capacity = machine.capacity();
    double shares =
        shareInUse(capacity.milliCpu(), machine.freeMilliCpu() - asked.milliCpu())
            + shareInUse(capacity.memoryBytes(), machine.freeMemoryBytes() - asked.memoryBytes());
    if (capacity.milliGpu() == 0) {
      return Math.round(FULL * shares / 2);
    }
    return Math.round(
        FULL
            * (shares
                + shareInUse(capacity.milliGpu(), machine.free().milliGpu() - asked.milliGpu()))
            / 3);
  }

  private static double shareInUse(long capacity, long left) {
    return left <= 0 ? 1 : 1 - (double) left / capacity;
  }
}
