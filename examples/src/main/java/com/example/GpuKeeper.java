package com.example;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import java.util.Optional;

/** Packs tightly, but leaves each idle GPU the CPU that it will need. */
@AutoService(PlacementPolicy.class)
public final class GpuKeeper implements PlacementPolicy {
  private static final long MILLI_CPU_PER_MILLI_GPU = 4;

  @Override
  public int id() {
    return 102;
  }

  @Override
  public String name() {
    return "gpu-keeper";
  }

  @Override
  public ScoreScope scope() {
    return ScoreScope.SHAPE;
  }

  @Override
  public Optional<String> veto(RequestView request, MachineView machine) {
    Resources left = machine.free().minus(request.resources());
    return request.gpus().devices() == 0
            && left.milliCpu() < left.milliGpu() * MILLI_CPU_PER_MILLI_GPU
        ? Optional.of("keeps its CPU for its GPUs")
        : Optional.empty();
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return -machine.free().milliCpu();
  }
}
