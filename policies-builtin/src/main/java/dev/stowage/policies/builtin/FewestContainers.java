package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;

/** Evens out the number of containers, whatever their size. */
@AutoService(PlacementPolicy.class)
public final class FewestContainers extends BuiltinPolicy {
  public FewestContainers() {
    super(3, "spread", "the fewest containers", ScoreScope.MACHINE);
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return -machine.containerCount();
  }
}
