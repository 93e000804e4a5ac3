package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.util.List;

/**
 * Scores how full a machine would be with the request on it: the mean share in use of its CPU, its
 * memory and, where it has them, its GPUs, in billionths. The setting {@code resource} names others
 * to go by.
 */
@AutoService(PlacementPolicy.class)
public final class Binpack extends BuiltinPolicy {
  static final double FULL = 1e9;

  /** Empty for the usual three. */
  private final List<String> resources;

  public Binpack() {
    this(List.of());
  }

  private Binpack(List<String> resources) {
    super(2, "binpack", "the fullest machine that fits", ScoreScope.SHAPE);
    this.resources = resources;
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new Binpack(resources(settings, ""));
  }

  @Override
  public List<ScorePart> scoreParts() {
    return List.of(bySize(name(), resources.isEmpty() ? Binpack::fullness : this));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    if (resources.isEmpty()) {
      return fullness(request, machine);
    }
    Resources left = machine.free().minus(request.resources());
    double shares = 0;
    for (String name : resources) {
      shares += shareInUse(machine.capacity().get(name), left.get(name));
    }
    return Math.round(FULL * shares / resources.size());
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
