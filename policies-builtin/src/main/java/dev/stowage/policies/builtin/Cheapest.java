package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Keeps down the price of the machines in use. Each part outweighs all that follow it: a machine
 * that is paid for already, then the lowest price for the share of the machine that the request
 * takes, then the fullest. A machine with no price counts as the dearest, not as free.
 */
@AutoService(PlacementPolicy.class)
public final class Cheapest extends BuiltinPolicy {
  private static final long FULLNESS_STEPS = 1000;

  /** In billionths for an hour, so a million. */
  private static final long DEAREST = 1_000_000_000_000_000L;

  /** So that a request for nothing still goes by price. */
  private static final double LEAST_SHARE = 1e-6;

  private static final List<ScorePart> PARTS =
      List.of(
          ScorePart.of("in use", 2 * DEAREST * FULLNESS_STEPS, Cheapest::inUse)
              .dependsOnMachineAlone(),
          ScorePart.of("price", -FULLNESS_STEPS, Cheapest::priceOfShare)
              .dependsOn(RequestField.RESOURCES),
          bySize("fullness", Cheapest::fullness));

  public Cheapest() {
    super(9, "cheapest", "one in use, or the lowest price for its room", ScoreScope.SHAPE);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return PARTS;
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return PARTS.stream()
        .mapToLong(part -> part.weight() * part.scorer().orElseThrow().score(request, machine))
        .sum();
  }

  private static long inUse(RequestView request, MachineView machine) {
    return machine.containerCount() > 0 ? 1 : 0;
  }

  private static long priceOfShare(RequestView request, MachineView machine) {
    OptionalDouble price = machine.pricePerHour();
    if (price.isEmpty()) {
      return DEAREST;
    }
    Resources asked = request.resources();
    double share = LEAST_SHARE;
    for (String resource : asked.names()) {
      share = Math.max(share, (double) asked.get(resource) / machine.capacity().get(resource));
    }
    return Math.min(DEAREST - 1, Math.round(1e9 * price.getAsDouble() * share));
  }

  private static long fullness(RequestView request, MachineView machine) {
    return Math.round(Binpack.fullness(request, machine) / Binpack.FULL * (FULLNESS_STEPS - 1));
  }
}
