package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;

/** Criteria 0. */
@AutoService(PlacementPolicy.class)
public final class MostFreeCpu extends BuiltinPolicy {
  public MostFreeCpu() {
    super(0, "most-free-cpu", "the most spare CPU", ScoreScope.MACHINE);
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return MostFree.configure(this, Resources.CPU, settings);
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return machine.freeMilliCpu();
  }
}
