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
 * Prefers the machine that would be least busy with the request on it, by its {@linkplain
 * MachineView#load load} and the request's estimated use. The score is minus the mean square of the
 * shares in use of CPU and of memory, in billionths, so a machine that is nearly out of either is
 * busier than one with a moderate use of both.
 */
@AutoService(PlacementPolicy.class)
public final class LeastLoaded extends BuiltinPolicy {
  /** Use can exceed capacity without bound, and the score must not overflow. */
  private static final double MOST_SHARE = 10_000;

  public LeastLoaded() {
    super(8, "least-loaded", "the least busy, by measured use", ScoreScope.SHAPE);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return List.of(bySize(name(), this));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    Resources load = machine.load().saturatedPlus(request.estimatedUse());
    Resources capacity = machine.capacity();
    double cpu = share(load.milliCpu(), capacity.milliCpu());
    double memory = share(load.memoryBytes(), capacity.memoryBytes());
    return -Math.round(Binpack.FULL * (cpu * cpu + memory * memory) / 2);
  }

  private static double share(long used, long capacity) {
    return used == 0 ? 0 : Math.min(MOST_SHARE, (double) used / capacity);
  }
}
