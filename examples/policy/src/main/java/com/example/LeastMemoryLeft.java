package com.example;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;

@AutoService(PlacementPolicy.class)
public final class LeastMemoryLeft implements PlacementPolicy {
  @Override
  public int id() {
    return 100;
  }

  @Override
  public String name() {
    return "least-memory-left";
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return request.resources().memoryBytes() - machine.free().memoryBytes();
  }
}
