package dev.stowage.testkit.suite;

import dev.stowage.spi.ContainerView;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Taint;
import dev.stowage.spi.WorkTerms;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Policies that throw on something that one machine or one request may present. */
public final class ThrowingPolicies {
  private ThrowingPolicies() {}

  /** For a request that wants fast storage, assumes that every machine has a disk label. */
  public static final class FastDisks extends NamedPolicy {
    public FastDisks() {
      super(100, "fast-disks");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long packing = -machine.freeMilliCpu() / 1000;
      if (!"fast".equals(request.labels().get("storage-class"))) {
        return packing;
      }
      return switch (machine.labels().get("disk-type")) {
        case "nvme" -> packing + 2000;
        case "ssd" -> packing + 1000;
        default -> packing;
      };
    }
  }

  /** Divides by a spot machine's price in cents, which is zero when it costs under a cent. */
  public static final class SpotBargains extends NamedPolicy {
    public SpotBargains() {
      super(101, "spot-bargains");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (!"spot".equals(machine.label("lifecycle")) || machine.pricePerHour().isEmpty()) {
        return 0;
      }
      long cents = (long) (machine.pricePerHour().getAsDouble() * 100);
      return machine.freeMilliCpu() / cents;
    }
  }

  /** Clamps the temperature band at the top only, so a machine well below freezing has none. */
  public static final class CoolInlets extends NamedPolicy {
    private static final long[] BY_BAND = {100, 90, 70, 30, 0};

    public CoolInlets() {
      super(102, "cool-inlets");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      int band = (int) (machine.metric("inlet-celsius").orElse(20) / 10);
      return BY_BAND[Math.min(band, BY_BAND.length - 1)];
    }
  }

  /** Cuts the tag off images from its own registry, though an image need not have a tag. */
  public static final class SharedLayers extends NamedPolicy {
    public SharedLayers() {
      super(103, "shared-layers");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long warmth = 0;
      for (String image : request.images()) {
        if (machine.images().containsKey(image)) {
          warmth += 10;
        } else if (image.startsWith("registry.acme.example/")) {
          String repository = image.substring(0, image.lastIndexOf(':'));
          warmth +=
              machine.images().keySet().stream().filter(i -> i.startsWith(repository)).count();
        }
      }
      return warmth;
    }
  }

  /** Divides by the huge pages that would be left, which is none on an exact fit. */
  public static final class TightHugePages extends NamedPolicy {
    private static final String PAGES = "hugepages-2Mi";

    public TightHugePages() {
      super(104, "tight-huge-pages");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long wanted = request.resources().get(PAGES);
      if (wanted == 0) {
        return -machine.free().get(PAGES);
      }
      return machine.capacity().get(PAGES) / (machine.free().get(PAGES) - wanted);
    }
  }

  /** Collects taints into a map by key, though one key may be there with two effects. */
  public static final class AwayFromMaintenance extends NamedPolicy {
    public AwayFromMaintenance() {
      super(105, "away-from-maintenance");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Map<String, Taint> byKey =
          machine.taints().stream().collect(Collectors.toMap(Taint::key, taint -> taint));
      Taint maintenance = byKey.get("maintenance");
      return maintenance != null && !request.tolerates(maintenance) ? -100 : -byKey.size();
    }
  }

  /** Counts idle GPUs in two islands of four, so a machine with more than eight overruns them. */
  public static final class GpuIslands extends NamedPolicy {
    public GpuIslands() {
      super(106, "gpu-islands");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (request.gpus().devices() < 2) {
        return -machine.free().milliGpu();
      }
      int[] idle = new int[2];
      for (int device = 0; device < machine.gpuCount(); device++) {
        if (machine.freeMilliGpu(device) == GpuRequest.WHOLE) {
          idle[device / 4]++;
        }
      }
      return Math.max(idle[0], idle[1]) >= request.gpus().devices() ? 100 : 0;
    }
  }

  /** Its table of crowding penalties ends at 64 containers, and its bounds check is off by one. */
  public static final class NoisyNeighbours extends NamedPolicy {
    private static final long[] BY_SIXTEENS = {0, 10, 40, 90};

    public NoisyNeighbours() {
      super(107, "noisy-neighbours");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      int step = machine.containerCount() / 16;
      long penalty = step > BY_SIXTEENS.length ? 200 : BY_SIXTEENS[step];
      return -machine.freeMilliCpu() / 1000 - penalty;
    }
  }

  /** Assumes that a metric which was ever measured has a present value; a stale one has none. */
  public static final class QuietDisks extends NamedPolicy {
    private static final String WAIT = "io-wait";

    public QuietDisks() {
      super(108, "quiet-disks");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (!machine.measuredMetrics().containsKey(WAIT)) {
        return -500;
      }
      return Math.round(-10 * machine.metric(WAIT).getAsDouble());
    }
  }

  /** Assumes that where one container has been measured, the newer ones have been too. */
  public static final class ReclaimSlack extends NamedPolicy {
    public ReclaimSlack() {
      super(109, "reclaim-slack");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      List<? extends ContainerView> containers = machine.containers();
      double slack = (double) machine.freeMilliCpu();
      if (!containers.isEmpty() && machine.measuredUse(containers.get(0)).isPresent()) {
        for (ContainerView container : containers) {
          slack +=
              (double) container.request().resources().milliCpu()
                  - (double) machine.measuredUse(container).orElseThrow().value().milliCpu();
        }
      }
      return Math.round(slack);
    }
  }

  /** Divides by a time limit in minutes, which is zero for a job of under a minute. */
  public static final class BackfillShortJobs extends NamedPolicy {
    public BackfillShortJobs() {
      super(110, "backfill-short-jobs");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      Optional<Duration> limit = request.terms().flatMap(WorkTerms::timeLimit);
      if (limit.isEmpty()) {
        return -machine.containerCount();
      }
      return machine.containerCount() * 1440L / limit.get().toMinutes();
    }
  }

  /** Takes the second segment of a research queue's path, which the queue "research" lacks. */
  public static final class LabMachines extends NamedPolicy {
    public LabMachines() {
      super(111, "lab-machines");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      String[] path = request.terms().map(WorkTerms::queue).orElse("").split("\\.", -1);
      if (path[0].equals("research")) {
        return path[1].equals(machine.label("lab")) ? 100 : 0;
      }
      return machine.label("lab") == null ? 50 : 0;
    }
  }

  /** Multiplies bytes by millionths of a dollar, which overflows on a large and dear machine. */
  public static final class IdleMemoryCost extends NamedPolicy {
    public IdleMemoryCost() {
      super(112, "idle-memory-cost");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long micros = Math.round(machine.pricePerHour().orElse(0) * 1_000_000);
      long capacity = Math.max(1, machine.capacity().memoryBytes());
      return -(Math.multiplyExact(machine.freeMemoryBytes(), micros) / capacity);
    }
  }
}
