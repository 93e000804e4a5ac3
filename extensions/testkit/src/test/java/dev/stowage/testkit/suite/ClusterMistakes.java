package dev.stowage.testkit.suite;

import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Settings;
import java.util.Map;

/** Policies that throw on some fleets, totals, settings or mixes. */
public final class ClusterMistakes {
  private ClusterMistakes() {}

  /** Scores only the first hundred machines of a big fleet, and hands in too few scores. */
  public static final class FirstHundred extends NamedPolicy {
    public FirstHundred() {
      super(120, "first-hundred");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMemoryBytes() / Resources.MB;
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      long[] scores =
          sheet.machines().stream()
              .limit(100)
              .mapToLong(machine -> score(sheet.request(), machine))
              .toArray();
      sheet.add("roomy", 1, scores);
    }
  }

  /** Indexes by power feed for replicated work, forgetting that a machine without one has -1. */
  public static final class PowerFeeds extends NamedPolicy {
    public PowerFeeds() {
      super(121, "power-feeds");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.containerCount();
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      sheet.add("empty", 1, sheet.scoreEach(this));
      String set = sheet.request().labels().get("replica-set");
      if (set == null) {
        return;
      }
      DomainCounts counts = sheet.cluster().count(Selector.is("replica-set", set), "power-feed");
      if (counts.total() == 0) {
        return;
      }
      long[] options = new long[sheet.cluster().machines().size()];
      sheet.machines().forEach(machine -> options[counts.domainOf(machine)]++);
      sheet.add(
          "feeds",
          10,
          sheet.scoreEach(
              (request, machine) ->
                  options[counts.domainOf(machine)] - 10L * counts.countAround(machine)));
    }
  }

  /** Divides by the cluster's unreserved GPU, which is zero once every device is taken. */
  public static final class ScarceGpus extends NamedPolicy {
    public ScarceGpus() {
      super(122, "scarce-gpus");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.freeMilliCpu() / 1000;
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      sheet.add("packed", 1, sheet.scoreEach(this));
      long all = sheet.cluster().totalCapacity().milliGpu();
      if (all > 0 && sheet.request().gpus().devices() == 0) {
        long scarcity = all / (all - sheet.cluster().totalReserved().milliGpu());
        sheet.add("off-gpus", scarcity, sheet.scoreEach((request, machine) -> -machine.gpuCount()));
      }
    }
  }

  /** Its optional mode divides by the count of containers, which is zero on an empty machine. */
  public static final class LikeSizes extends NamedPolicy {
    private final boolean matchSizes;

    public LikeSizes() {
      this(false);
    }

    private LikeSizes(boolean matchSizes) {
      super(123, "like-sizes");
      this.matchSizes = matchSizes;
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      return new LikeSizes(settings.getBoolean("match-sizes", false));
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (!matchSizes) {
        return -machine.freeMilliCpu();
      }
      long mean = machine.reserved().milliCpu() / machine.containerCount();
      return -Math.abs(mean - request.resources().milliCpu());
    }
  }

  /** Allows for an empty mix, but not for a mix in which nothing asks for a GPU. */
  public static final class TypicalGpuJob extends NamedPolicy {
    private final double milliCpuPerGpuJob;

    public TypicalGpuJob() {
      this(4000);
    }

    private TypicalGpuJob(double milliCpuPerGpuJob) {
      super(124, "typical-gpu-job");
      this.milliCpuPerGpuJob = milliCpuPerGpuJob;
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      if (settings.mix().isEmpty()) {
        return new TypicalGpuJob();
      }
      return new TypicalGpuJob(
          settings.mix().stream()
              .filter(request -> request.gpus().devices() > 0)
              .mapToLong(request -> request.resources().milliCpu())
              .average()
              .orElseThrow());
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long left = machine.freeMilliCpu() - request.resources().milliCpu();
      boolean strands = machine.free().milliGpu() > 0 && (double) left < milliCpuPerGpuJob;
      return strands ? Long.MIN_VALUE : -left;
    }
  }

  /** Assumes that each GPU model was there at the start; a machine added later may bring one. */
  public static final class CommonModelsFirst extends NamedPolicy {
    private final Map<String, Long> devices;

    public CommonModelsFirst() {
      this(Map.of());
    }

    private CommonModelsFirst(Map<String, Long> devices) {
      super(125, "common-models-first");
      this.devices = Map.copyOf(devices);
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      return new CommonModelsFirst(settings.gpusByModel());
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      if (devices.isEmpty() || request.gpus().devices() == 0 || machine.gpuModel().isEmpty()) {
        return -machine.gpuCount();
      }
      return devices.get(machine.gpuModel());
    }
  }
}
