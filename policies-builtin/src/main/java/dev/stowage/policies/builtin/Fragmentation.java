package dev.stowage.policies.builtin;

import static java.util.Comparator.comparingInt;

import dev.stowage.spi.GpuRequest;
import java.util.ArrayList;
import java.util.List;

/** How much of a machine's free GPU the typical request could not use, as Weng et al. define it. */
final class Fragmentation {
  private static final int PERCENT_COVERED = 95;

  private record Typical(long milliCpu, GpuRequest gpus, double weight) {}

  /** By the thousandths needed of a device, so that neighbours share a pass over the devices. */
  private final Typical[] typical;

  Fragmentation(Mix mix) {
    List<Mix.Entry> kept = new ArrayList<>();
    long covered = 0;
    for (Mix.Entry entry : mix.entries()) {
      if (100 * covered < PERCENT_COVERED * mix.size()) {
        kept.add(entry);
        covered += entry.count();
      }
    }
    double total = (double) covered;
    typical =
        kept.stream()
            .map(
                entry ->
                    new Typical(
                        entry.kind().milliCpu(), entry.kind().gpus(), entry.count() / total))
            .sorted(comparingInt(each -> each.gpus.milliPerDevice()))
            .toArray(Typical[]::new);
  }

  /** In thousandths of a GPU, for a machine with this much free. */
  double of(long milliCpu, long[] devices, String model) {
    long free = 0;
    for (long device : devices) {
      free += device;
    }
    double fragmented = 0;
    int needed = -1;
    int largeEnough = 0;
    long tooSmall = 0;
    for (int i = 0; free > 0 && i < typical.length; i++) {
      GpuRequest gpus = typical[i].gpus;
      if (gpus.milliPerDevice() != needed) {
        needed = gpus.milliPerDevice();
        largeEnough = 0;
        tooSmall = 0;
        for (long device : devices) {
          largeEnough += device >= needed ? 1 : 0;
          tooSmall += device >= needed ? 0 : device;
        }
      }
      boolean runs =
          needed > 0
              && typical[i].milliCpu <= milliCpu
              && gpus.devices() <= largeEnough
              && gpus.accepts(model);
      fragmented += typical[i].weight * (double) (runs ? tooSmall : free);
    }
    return fragmented;
  }
}
