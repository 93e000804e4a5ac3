package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.Settings;
import java.util.Arrays;
import java.util.List;

/**
 * Fragmentation Gradient Descent, from Weng et al., "Beware of Fragmentation", USENIX ATC 2023. It
 * keeps their whole-number scores, since the ties that those cause are part of their result.
 */
@AutoService(PlacementPolicy.class)
public final class FragmentationGradient extends MixPolicy<Fragmentation> {
  private record Choice(int device, long score) {}

  public FragmentationGradient() {
    this(List.of());
  }

  private FragmentationGradient(List<? extends RequestView> mix) {
    super(6, "fgd", "the least growth in GPU fragmentation", Fragmentation::new, mix);
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new FragmentationGradient(givenMix(settings));
  }

  @Override
  public List<ScorePart> scoreParts() {
    return List.of(bySize(name(), this));
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return best(request, machine).score;
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    int devices = request.gpus().devices();
    return devices == 1 ? List.of(best(request, machine).device) : candidates.subList(0, devices);
  }

  private Choice best(RequestView request, MachineView machine) {
    long[] devices = new long[machine.gpuCount()];
    Arrays.setAll(devices, device -> Math.max(0, machine.freeMilliGpu(device)));
    long milliCpu = machine.free().milliCpu();
    double before = model().of(milliCpu, devices, machine.gpuModel());
    long milliCpuAfter = milliCpu - request.resources().milliCpu();
    GpuRequest gpus = request.gpus();
    if (gpus.devices() != 1) {
      for (int device = 0, left = gpus.devices(); device < devices.length && left > 0; device++) {
        if (devices[device] == GpuRequest.WHOLE) {
          devices[device] = 0;
          left--;
        }
      }
      return new Choice(-1, score(before - model().of(milliCpuAfter, devices, machine.gpuModel())));
    }
    Choice best = new Choice(-1, -1);
    long lastTried = -1;
    for (int device = 0; device < devices.length; device++) {
      if (devices[device] >= gpus.milliPerDevice() && devices[device] != lastTried) {
        lastTried = devices[device];
        devices[device] -= gpus.milliPerDevice();
        long score = score(before - model().of(milliCpuAfter, devices, machine.gpuModel()));
        devices[device] = lastTried;
        best = score > best.score ? new Choice(device, score) : best;
      }
    }
    return best;
  }

  private static long score(double milliGpuLess) {
    return (long) (100 / (1 + StrictMath.exp(-milliGpuLess / GpuRequest.WHOLE)));
  }
}
