package com.example;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;

/** The tutorial's policy, which goes by price and by load. */
@AutoService(PlacementPolicy.class)
public final class CheapAndCalm implements PlacementPolicy {
  @Override
  public int id() {
    return 103;
  }

  @Override
  public String name() {
    return "cheap-and-calm";
  }

  @Override
  public ScoreScope scope() {
    return ScoreScope.SHAPE;
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    double milliCpu = Math.max(1, machine.capacity().milliCpu());
    double pricePerCpu = machine.pricePerHour().orElse(1000) * 1000 / milliCpu;
    double busy = machine.load().saturatedPlus(request.estimatedUse()).milliCpu() / milliCpu;
    // The cheapest CPUs first, and of those the busiest machine that stays under 90%.
    return Math.round(-1e6 * pricePerCpu + (busy <= 0.9 ? 100 * busy : -1e9));
  }
}
