package dev.stowage.testkit.suite;

import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Settings;
import dev.stowage.spi.WeightedPolicy;
import dev.stowage.spi.WorkTerms;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Policies that learn, or read terms, settings or the whole cluster, and keep the contract. */
public final class SoundClusterPolicies {
  private SoundClusterPolicies() {}

  /** Learns a window of sizes, saves all of it with its place, and reports every change. */
  public static final class RecentMemory extends NamedPolicy implements LearningPolicy {
    private final long[] window = new long[8];
    private int next;

    public RecentMemory() {
      super(210, "recent-memory");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long left = machine.freeMemoryBytes() - request.resources().memoryBytes();
      return Arrays.stream(window).filter(size -> size <= left).count();
    }

    @Override
    public boolean learn(RequestView request) {
      long replaced = window[next];
      window[next] = request.resources().memoryBytes();
      next = (next + 1) % window.length;
      return replaced != request.resources().memoryBytes();
    }

    @Override
    public byte[] saveState() {
      ByteBuffer state = ByteBuffer.allocate(Integer.BYTES + window.length * Long.BYTES);
      state.putInt(next).asLongBuffer().put(window);
      return state.array();
    }

    @Override
    public void restoreState(byte[] state) {
      ByteBuffer saved = ByteBuffer.wrap(state);
      next = saved.getInt();
      saved.asLongBuffer().get(window);
    }
  }

  /** Reads the terms under the scope ANYTHING, in parts that name TERMS. */
  public static final class ShortJobsOnSpot extends WeightedPolicy {
    public ShortJobsOnSpot() {
      super(
          211,
          "short-jobs-on-spot",
          part(ScorePart.of("spot", 100, ShortJobsOnSpot::spot).dependsOn(RequestField.TERMS)),
          part(
              ScorePart.of("urgent", 1, ShortJobsOnSpot::roomIfUrgent)
                  .dependsOn(RequestField.TERMS, RequestField.RESOURCES)
                  .normalized(Normalizer.PERCENT_OF_RANGE)));
    }

    private static long spot(RequestView request, MachineView machine) {
      boolean brief =
          request
              .terms()
              .flatMap(WorkTerms::timeLimit)
              .filter(limit -> limit.compareTo(Duration.ofHours(1)) < 0)
              .isPresent();
      return brief == "spot".equals(machine.label("lifecycle")) ? 1 : 0;
    }

    private static long roomIfUrgent(RequestView request, MachineView machine) {
      return request.terms().map(WorkTerms::priority).orElse(0) > 0
          ? machine.freeMilliCpu() - request.resources().milliCpu()
          : 0;
    }
  }

  /** Counts by domain in {@code scoreAll}, and allows for machines that are in no domain. */
  public static final class AcrossRacks extends NamedPolicy {
    public AcrossRacks() {
      super(212, "across-racks");
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.containerCount();
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      sheet.add("empty", 1, sheet.scoreEach(this));
      String app = sheet.request().labels().get("app");
      Selector peers = app == null ? Selector.ALL : Selector.is("app", app);
      DomainCounts counts = sheet.cluster().count(peers, "rack");
      sheet.add(
          "peers",
          -100,
          sheet.scoreEach(
              (request, machine) ->
                  counts.domainOf(machine) < 0 ? counts.total() : counts.countAround(machine)));
    }
  }

  /** Switches parts by the cluster's totals, through {@code when} and under the scope ANYTHING. */
  public static final class PackUnderPressure extends WeightedPolicy {
    public PackUnderPressure() {
      super(
          213,
          "pack-under-pressure",
          part(room("spread", 1).when((request, cluster) -> !busy(cluster))),
          part(room("pack", -1).when((request, cluster) -> busy(cluster))));
    }

    private static ScorePart room(String name, long weight) {
      return ScorePart.of(name, weight, (request, machine) -> machine.freeMilliCpu())
          .dependsOnMachineAlone()
          .normalized(Normalizer.PERCENT_OF_RANGE);
    }

    private static boolean busy(ClusterView cluster) {
      return cluster.totalContainers() > 0
          && cluster.totalLoad().milliCpu() > cluster.totalCapacity().milliCpu() / 2;
    }
  }

  /** Rejects a setting that is out of range, and allows for any mix and any unknown GPU model. */
  public static final class TunedToTheMix extends NamedPolicy {
    private final long rarity;
    private final double typicalMilliCpu;
    private final Map<String, Long> devices;

    public TunedToTheMix() {
      this(100, 0, Map.of());
    }

    private TunedToTheMix(long rarity, double typicalMilliCpu, Map<String, Long> devices) {
      super(214, "tuned-to-the-mix");
      this.rarity = rarity;
      this.typicalMilliCpu = typicalMilliCpu;
      this.devices = Map.copyOf(devices);
    }

    @Override
    public PlacementPolicy configure(Settings settings) {
      long weight = settings.getLong("rarity", 100);
      if (weight < 0 || weight > 1000) {
        throw new IllegalArgumentException("rarity must be from 0 to 1000, not " + weight);
      }
      long[] sizes =
          settings.mix().stream().mapToLong(r -> r.resources().milliCpu()).sorted().toArray();
      double median = sizes.length == 0 ? 0 : (double) sizes[sizes.length / 2];
      return new TunedToTheMix(weight, median, settings.gpusByModel());
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long left = machine.freeMilliCpu() - request.resources().milliCpu();
      long alike = Math.max(1, devices.getOrDefault(machine.gpuModel(), 0L));
      long penalty = machine.gpuCount() == 0 ? 0 : rarity / alike;
      return ((double) left >= typicalMilliCpu ? 100 : 0) - penalty;
    }
  }

  /** Declares MACHINE with a veto that reads the request and its terms, which that scope allows. */
  public static final class HeedSoftTaints extends NamedPolicy {
    public HeedSoftTaints() {
      super(215, "heed-soft-taints");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      if (request.terms().map(WorkTerms::priority).orElse(0) > 0) {
        return Optional.empty();
      }
      return machine.taints().stream()
          .filter(taint -> !request.tolerates(taint))
          .findFirst()
          .map(taint -> "would rather not, being tainted " + taint);
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.free().anyNegative() ? Long.MIN_VALUE : machine.freeMemoryBytes();
    }
  }
}
