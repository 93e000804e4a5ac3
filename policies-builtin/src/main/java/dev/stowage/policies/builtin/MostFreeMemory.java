package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;

/** Criteria 1. */
@AutoService(PlacementPolicy.class)
public final class MostFreeMemory extends BuiltinPolicy {
  public MostFreeMemory() {
    super(1, "most-free-memory", "the most spare memory", ScoreScope.MACHINE);
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return MostFree.configure(this, Resources.MEMORY, settings);
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return machine.freeMemoryBytes();
  }
}
