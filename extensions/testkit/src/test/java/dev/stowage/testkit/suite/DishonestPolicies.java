package dev.stowage.testkit.suite;

import dev.stowage.spi.ClusterView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.WeightedPolicy;
import dev.stowage.spi.WorkTerms;
import java.util.List;
import java.util.Optional;

/** Policies whose scope or parts promise more than is true. */
public final class DishonestPolicies {
  private DishonestPolicies() {}

  /** Declares SHAPE but packs work of negative priority, and the terms are not in the shape. */
  public static final class PackScavengers extends NamedPolicy {
    public PackScavengers() {
      super(150, "pack-scavengers");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      boolean scavenger = request.terms().map(terms -> terms.priority() < 0).orElse(false);
      return scavenger ? -machine.freeMilliCpu() : machine.freeMilliCpu();
    }
  }

  /** Declares MACHINE but spares FPGA machines only when the request asks for no FPGA. */
  public static final class SpareFpgas extends NamedPolicy {
    private static final String FPGA = "acme.example/fpga";

    public SpareFpgas() {
      super(151, "spare-fpgas");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      long spared = request.resources().get(FPGA) == 0 ? machine.free().get(FPGA) : 0;
      return Math.round((double) machine.freeMilliCpu() - 100_000.0 * (double) spared);
    }
  }

  /** Declares SHAPE but its veto lets containers onto control machines by their name. */
  public static final class SystemOnly extends NamedPolicy {
    public SystemOnly() {
      super(152, "system-only");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public Optional<String> veto(RequestView request, MachineView machine) {
      return machine.labels().containsKey("control-plane") && !request.name().startsWith("system-")
          ? Optional.of("is kept for system containers")
          : Optional.empty();
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMemoryBytes() - request.resources().memoryBytes();
    }
  }

  /** Its part names only IMAGES, but also reads the request's pull policy from a label. */
  public static final class WarmUnlessPulled extends WeightedPolicy {
    public WarmUnlessPulled() {
      super(
          153,
          "warm-unless-pulled",
          part(ScorePart.of("warm", 50, WarmUnlessPulled::warmth).dependsOn(RequestField.IMAGES)),
          part(
              ScorePart.of("empty", 1, (request, machine) -> -machine.containerCount())
                  .dependsOnMachineAlone()));
    }

    private static long warmth(RequestView request, MachineView machine) {
      long present = request.images().stream().filter(machine.images()::containsKey).count();
      return "Always".equals(request.labels().get("pull-policy")) ? 0 : present;
    }
  }

  /** Its part names only LABELS, but falls back on the queue when there is no tenant label. */
  public static final class TenantMachines extends WeightedPolicy {
    public TenantMachines() {
      super(
          154,
          "tenant-machines",
          part(ScorePart.of("own", 200, TenantMachines::owned).dependsOn(RequestField.LABELS)),
          part(
              ScorePart.of("roomy", 1, (request, machine) -> machine.freeMilliCpu())
                  .dependsOnMachineAlone()
                  .normalized(Normalizer.PERCENT_OF_RANGE)));
    }

    private static long owned(RequestView request, MachineView machine) {
      String queue = request.terms().map(WorkTerms::queue).orElse("");
      String tenant = request.labels().getOrDefault("tenant", queue);
      return tenant.equals(machine.label("tenant")) ? 1 : 0;
    }
  }

  /** Declares SHAPE but turns from spreading to packing once the cluster is three quarters full. */
  public static final class PackWhenBusy extends NamedPolicy {
    public PackWhenBusy() {
      super(155, "pack-when-busy");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return machine.freeMilliCpu() - request.resources().milliCpu();
    }

    @Override
    public void scoreAll(ScoreSheet sheet) {
      ClusterView cluster = sheet.cluster();
      boolean busy =
          (double) cluster.totalReserved().milliCpu()
              > 0.75 * (double) cluster.totalCapacity().milliCpu();
      sheet.add("cpu-left", busy ? -1 : 1, sheet.scoreEach(this));
    }
  }

  /** Declares MACHINE, but a carbon part was added to the parts and not to {@code score}. */
  public static final class LowCarbon extends NamedPolicy {
    public LowCarbon() {
      super(156, "low-carbon");
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return -machine.containerCount();
    }

    @Override
    public List<ScorePart> scoreParts() {
      return List.of(
          ScorePart.of("empty", 1, this).dependsOnMachineAlone(),
          ScorePart.of("carbon", -1, (request, machine) -> grams(machine)).dependsOnMachineAlone());
    }

    private static long grams(MachineView machine) {
      return Math.round(Math.max(0, Math.min(2000, machine.metric("carbon-intensity").orElse(0))));
    }
  }
}
