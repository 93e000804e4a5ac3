package dev.stowage.testkit.internal.generate;

import dev.stowage.spi.Resources;
import dev.stowage.testkit.internal.watch.LabelKey;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ObjDoubleConsumer;

/**
 * The values that machines, requests and reports must share if a policy is to find that they match.
 */
final class Values {
  private static final List<String> MACHINE_IDS =
      List.of("m1", "m10", "m2", "m3", "M4", "m5", "rack1-m6", "edge");

  /** The last has the least hash code, whose absolute value is negative. */
  private static final String[] NAMES = {
    "c", "c", "web-", "db-", "jobs/etl.", "polygenelubricants"
  };

  private final Dice dice;
  private final Vocabulary vocabulary;
  private final double hugeChance;
  private final long cpuUnit;
  private final long memoryUnit;

  /** The named resources of this history. */
  final List<String> resources;

  Values(Dice dice, Vocabulary vocabulary) {
    this.dice = dice;
    this.vocabulary = vocabulary;
    hugeChance = dice.oneOf(0.0, 0.0, 0.0, 0.3);
    cpuUnit = dice.oneOf(1000, 1000, 100, 8000, 32_000);
    memoryUnit = Resources.MB * dice.oneOf(1, 1024, 16_384, 262_144);
    resources =
        dice.several(
            3,
            () ->
                vocabulary.resources().isEmpty() || dice.chance(0.1)
                    ? "disk"
                    : dice.oneOf(vocabulary.resources()));
  }

  /** Small multiples of one unit, so that ties and exact fits are common. */
  Resources size(int least, int most) {
    return Resources.of(
        amount(least, most, cpuUnit, 1000), amount(least, most, memoryUnit, Resources.MB));
  }

  private long amount(int least, int most, long unit, long hugeUnit) {
    return dice.chance(hugeChance)
        ? (Integer.MAX_VALUE - dice.between(0, 1)) * hugeUnit
        : dice.between(least, most) * unit;
  }

  /** A size with no huge amount. */
  Resources units(int cpu, int memory) {
    return Resources.of(cpu * cpuUnit, memory * memoryUnit);
  }

  Resources withNamed(Resources size, boolean ofMachine) {
    for (String name : resources) {
      if (dice.has(List.of("resource", name), !vocabulary.resources().isEmpty())
          && (ofMachine || dice.chance(0.6))) {
        long unit =
            dice.fromPalette(name + " unit", 1, () -> dice.whole(1, 1L << 40, 1, 1, 100, 1L << 30));
        size = size.with(name, unit * dice.between(1, ofMachine ? 8 : 2));
      }
    }
    return size;
  }

  /** All different. */
  List<String> machineIds(int count) {
    boolean read = vocabulary.reads("MachineView.id");
    Set<String> ids = new LinkedHashSet<>();
    for (int i = 0; ids.size() < count; i++) {
      String usual = i < MACHINE_IDS.size() ? MACHINE_IDS.get(i) : "m" + i;
      ids.add(dice.has("id", read) ? dice.text(read, usual) : usual);
    }
    return List.copyOf(ids);
  }

  String containerName(int among) {
    boolean read = vocabulary.reads("RequestView.name");
    String stem =
        read && dice.has("name", true)
            ? dice.fromPalette("name", 3, () -> dice.text(true, NAMES))
            : "c";
    return read && dice.chance(0.1) ? stem : stem + dice.between(0, among - 1);
  }

  /** Gives each label that the policy reads, where it is to be present. */
  void labels(boolean ofMachine, BiConsumer<String, String> label) {
    for (LabelKey key : vocabulary.labels().keySet()) {
      if (key.ofMachine() == ofMachine && dice.has(key, true)) {
        label.accept(key.key(), dice.fromPalette(key, 4, () -> labelValue(key)));
      }
    }
  }

  private String labelValue(LabelKey key) {
    // A policy may hold a request's label against a machine's, under this key or another.
    return dice.has("shared values", true) && dice.chance(0.5)
        ? dice.fromPalette("value", 2, () -> freshLabelValue(key))
        : freshLabelValue(key);
  }

  private String freshLabelValue(LabelKey key) {
    List<String> likeliest = vocabulary.labels().getOrDefault(key, List.of());
    if (!likeliest.isEmpty() && dice.chance(0.4)) {
      return dice.oneOf(likeliest);
    }
    return switch (dice.between(0, 5)) {
      case 0, 1 -> dice.oneOf(Vocabulary.usualNumbers());
      case 2 ->
          BigDecimal.valueOf(dice.number(0, 1e6, 0, 1, 50)).stripTrailingZeros().toPlainString();
      case 3 -> dice.oneOf(Vocabulary.usualTexts());
      default -> dice.text(true, "a", "b");
    };
  }

  boolean readsImages() {
    return vocabulary.reads(
        "MachineView.images", "RequestView.images", "ClusterView.machinesWithImage");
  }

  String image() {
    return dice.fromPalette(
        "image",
        4,
        () ->
            dice.text(
                readsImages(),
                "web:1",
                "db:1",
                "web:2",
                "web",
                "library/db:latest",
                "registry.example.com:5000/team/web:1.2",
                "localhost:5000/web",
                "web@sha256:0a1b"));
  }

  boolean readsGpus() {
    return vocabulary.reads(
        "RequestView.gpus",
        "MachineView.gpuCount",
        "MachineView.gpuModel",
        "MachineView.freeMilliGpu",
        "PlacementPolicy.chooseGpus",
        "Resources.milliGpu");
  }

  String gpuModel() {
    return dice.fromPalette(
        "model",
        3,
        () ->
            dice.text(
                vocabulary.reads("MachineView.gpuModel", "RequestView.gpus"),
                "T4",
                "T4",
                "A10",
                "H100",
                ""));
  }

  boolean readsTaints() {
    return vocabulary.reads("MachineView.taints", "RequestView.tolerates");
  }

  String taintKey() {
    return dice.fromPalette("taint", 2, () -> dice.text(readsTaints(), "team", "spot"));
  }

  /** Gives each metric that the policy reads, where it is to be present. */
  void metrics(String occasion, ObjDoubleConsumer<String> metric) {
    for (String name :
        vocabulary.metrics().isEmpty() ? List.of("temperature") : vocabulary.metrics()) {
      if (dice.has(List.of(occasion, name), !vocabulary.metrics().isEmpty())) {
        metric.accept(
            name, dice.number(-1e15, 1e15, 0, 0, 0.25, 1, 42, 75.5, 100, -0.5, -40, 5e11));
      }
    }
  }
}
