package dev.stowage.policies.builtin;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.stowage.spi.GpuRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How much of a machine's free GPU the typical request could not use, as Weng et al. define it. */
final class Fragmentation {
  private static final int PERCENT_COVERED = 95;

  /** The typical requests for the same GPUs, which differ in CPU. */
  private static final class Typical {
    final GpuRequest gpus;
    private final long[] milliCpus;

    /** How many requests are among the first so many of those amounts. */
    private final long[] counts;

    Typical(List<Mix.Entry> entries) {
      List<Mix.Entry> sorted =
          entries.stream().sorted(comparingLong(entry -> entry.kind().milliCpu())).toList();
      gpus = sorted.get(0).kind().gpus();
      milliCpus = sorted.stream().mapToLong(entry -> entry.kind().milliCpu()).toArray();
      counts = new long[sorted.size() + 1];
      for (int i = 0; i < sorted.size(); i++) {
        counts[i + 1] = counts[i] + sorted.get(i).count();
      }
    }

    long countWithin(long milliCpu) {
      int at = Arrays.binarySearch(milliCpus, milliCpu);
      return counts[at >= 0 ? at + 1 : -at - 1];
    }
  }

  /** By the thousandths needed of a device, so that neighbours share a pass over the devices. */
  private final Typical[] typical;

  private final long covered;

  Fragmentation(Mix mix) {
    Map<GpuRequest, List<Mix.Entry>> kept = new LinkedHashMap<>();
    long count = 0;
    for (Mix.Entry entry : mix.entries()) {
      if (100 * count < PERCENT_COVERED * mix.size()) {
        kept.computeIfAbsent(entry.kind().gpus(), gpus -> new ArrayList<>()).add(entry);
        count += entry.count();
      }
    }
    covered = count;
    kept.remove(GpuRequest.NONE);
    typical =
        kept.values().stream()
            .map(Typical::new)
            .sorted(comparingInt(each -> each.gpus.milliPerDevice()))
            .toArray(Typical[]::new);
  }

  /** In thousandths of a GPU, for a machine with this much free. */
  double of(long milliCpu, long[] devices, String model) {
    long free = 0;
    for (long device : devices) {
      free += device;
    }
    double usable = 0;
    int needed = -1;
    int largeEnough = 0;
    long inThose = 0;
    for (int i = 0; free > 0 && i < typical.length; i++) {
      GpuRequest gpus = typical[i].gpus;
      if (gpus.milliPerDevice() != needed) {
        needed = gpus.milliPerDevice();
        largeEnough = 0;
        inThose = 0;
        for (long device : devices) {
          largeEnough += device >= needed ? 1 : 0;
          inThose += device >= needed ? device : 0;
        }
      }
      if (gpus.devices() <= largeEnough && gpus.accepts(model)) {
        usable += (double) typical[i].countWithin(milliCpu) * inThose;
      }
    }
    return covered == 0 ? 0 : free - usable / covered;
  }
}
