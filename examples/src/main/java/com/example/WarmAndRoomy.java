package com.example;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Settings;
import dev.stowage.spi.WeightedPolicy;

/** Prefers machines that already run the image, then those with spare CPU. */
@AutoService(PlacementPolicy.class)
public final class WarmAndRoomy extends WeightedPolicy {
  public WarmAndRoomy() {
    this(2);
  }

  private WarmAndRoomy(long warmth) {
    super(
        101,
        "warm-and-roomy",
        filter(
            "is kept for batch work", (request, machine) -> !"batch".equals(machine.label("pool"))),
        part(
            ScorePart.of("warm", warmth, WarmAndRoomy::containersWithTheSameImages)
                .dependsOn(RequestField.IMAGES)
                .normalized(Normalizer.PERCENT_OF_RANGE)),
        part(
            ScorePart.of("roomy", 1, (request, machine) -> machine.free().milliCpu())
                .dependsOnMachineAlone()
                .normalized(Normalizer.PERCENT_OF_RANGE)));
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new WarmAndRoomy(settings.getLong("warmth", 2));
  }

  private static long containersWithTheSameImages(RequestView request, MachineView machine) {
    return machine.containers().stream()
        .filter(container -> container.request().images().equals(request.images()))
        .count();
  }
}
