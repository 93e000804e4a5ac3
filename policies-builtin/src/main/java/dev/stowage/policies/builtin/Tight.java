package dev.stowage.policies.builtin;

import static java.util.Comparator.comparingDouble;

import com.google.auto.service.AutoService;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Settings;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Places where the least GPU is lost for good: left over on a device, or without the CPU and memory
 * to feed it. It keeps models that others insist on for them, and otherwise packs as {@link
 * Binpack}, which is all that it does where there are no GPUs.
 */
@AutoService(PlacementPolicy.class)
public final class Tight extends MixPolicy<GpuDemand> {
  /** A full machine is preferred to an empty one as much as a quarter of a GPU saved. */
  private static final double POINTS_PER_MILLI_GPU = Binpack.FULL / 250;

  /** Using a model that others want all of is as bad as wasting half as much. */
  private static final double SCARCITY = 0.5;

  /** Beyond any real machine, and small enough for the parts to add up without overflow. */
  private static final double MOST_POINTS = 1e18;

  public Tight() {
    this(List.of(), Map.of());
  }

  private Tight(List<? extends RequestView> mix, Map<String, Long> supply) {
    super(
        7,
        "tight",
        "the least GPU lost for good, then the fullest machine",
        seen -> new GpuDemand(seen, supply),
        mix);
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new Tight(givenMix(settings), settings.gpusByModel());
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return Binpack.fullness(request, machine)
        + leftover(request, machine)
        + unfed(request, machine)
        + scarcity(request, machine);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return List.of(
        bySize("fullness", Binpack::fullness),
        bySize("device-leftover", this::leftover),
        bySize("unfed-gpu", this::unfed),
        bySize("model-scarcity", this::scarcity));
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    int share = request.gpus().milliPerDevice();
    if (share == GpuRequest.WHOLE) {
      return candidates.subList(0, request.gpus().devices());
    }
    return List.of(
        Collections.min(
            candidates,
            comparingDouble(device -> moreLeftover(machine.freeMilliGpu(device), share))));
  }

  private long leftover(RequestView request, MachineView machine) {
    int share = request.gpus().milliPerDevice();
    if (share == 0 || share == GpuRequest.WHOLE) {
      return 0;
    }
    double least = GpuRequest.WHOLE;
    for (int device = 0; device < machine.gpuCount(); device++) {
      long free = machine.freeMilliGpu(device);
      least = free >= share ? Math.min(least, moreLeftover(free, share)) : least;
    }
    return penalty(least);
  }

  private double moreLeftover(long free, int share) {
    return model().leftovers.of(free - share) - model().leftovers.of(free);
  }

  private long unfed(RequestView request, MachineView machine) {
    if (machine.gpuCount() == 0) {
      return 0;
    }
    Resources free = machine.free();
    Resources asked = request.resources();
    double before = model().unfed(free.milliCpu(), free.memoryBytes(), free.milliGpu());
    double after =
        model()
            .unfed(
                free.milliCpu() - asked.milliCpu(),
                free.memoryBytes() - asked.memoryBytes(),
                free.milliGpu() - asked.milliGpu());
    return penalty(after - before);
  }

  private long scarcity(RequestView request, MachineView machine) {
    long asked = request.resources().milliGpu();
    return asked == 0 ? 0 : penalty(SCARCITY * asked * model().pressureOn(machine.gpuModel()));
  }

  private static long penalty(double milliGpu) {
    return -Math.round(
        Math.max(-MOST_POINTS, Math.min(MOST_POINTS, milliGpu * POINTS_PER_MILLI_GPU)));
  }
}
