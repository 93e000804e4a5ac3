package dev.stowage.core.histories;

import com.google.common.reflect.Reflection;
import dev.stowage.core.Policies;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import dev.stowage.spi.WeightedPolicy;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Policies that reach the fast paths which no built-in does. */
final class OutsidePolicies {
  static final Policies WITH_BUILT_INS =
      Policies.discover().with(ByMachine::new).with(ByShape::new).with(ByParts::new);

  private OutsidePolicies() {}

  /** An instance of any policy that is told what a new cluster of these machines would tell it. */
  static PlacementPolicy configuredFor(PlainCluster cluster, String name) {
    Map<String, Long> gpus = new TreeMap<>();
    cluster.all().stream()
        .filter(each -> each.gpuCount() > 0)
        .forEach(each -> gpus.merge(each.gpuModel(), (long) each.gpuCount(), Long::sum));
    Settings defaults =
        Reflection.newProxy(
            Settings.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "gpusByModel" -> gpus;
                  case "mix" -> List.of();
                  case "seed" -> 0L;
                  default -> arguments[1];
                });
    return WITH_BUILT_INS.get(name).newInstance(Map.of(), 0).configure(defaults);
  }

  /** Has many ties, and a veto that reads the name. */
  private static final class ByMachine extends WeightedPolicy {
    ByMachine() {
      super(
          100,
          "by-machine",
          filter(
              "is unlucky",
              (request, machine) -> (request.name().hashCode() + machine.id().hashCode()) % 5 != 0),
          part("fuller", 1, (request, machine) -> -machine.free().milliCpu() / 8000));
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.MACHINE;
    }
  }

  /** Says nothing of its parts, so its tables are by whole shape and remember its veto. */
  private static final class ByShape extends WeightedPolicy {
    ByShape() {
      super(
          101,
          "by-shape",
          filter(
              "is busy",
              (request, machine) -> machine.containerCount() != request.labels().size() + 2),
          part(
              "roomy",
              1,
              (request, machine) -> machine.free().milliCpu() / (tier(request) + 1) / 1000));
    }

    @Override
    public ScoreScope scope() {
      return ScoreScope.SHAPE;
    }
  }

  /** Cached parts, plain and normalized, with one that is not cached now and then. */
  private static final class ByParts extends WeightedPolicy {
    ByParts() {
      super(
          102,
          "by-parts",
          filter(
              "is unlucky",
              (request, machine) -> (request.name().hashCode() + machine.id().hashCode()) % 7 != 0),
          part(
              ScorePart.of(
                      "tier",
                      9,
                      (request, machine) -> (machine.containerCount() + tier(request)) % 3)
                  .dependsOn(RequestField.LABELS)),
          part(
              ScorePart.of(
                      "lopsided",
                      -1,
                      (request, machine) ->
                          machine.containerCount() < 6 ? 0 : machine.free().milliCpu() - 4000)
                  .dependsOnMachineAlone()
                  .normalized(Normalizer.PERCENT_OF_RANGE)),
          part(
              ScorePart.of("roomy", 1, (request, machine) -> machine.free().memoryBytes())
                  .dependsOnMachineAlone()
                  .normalized(Normalizer.PERCENT_OF_RANGE)
                  .when((request, cluster) -> cluster.machines().size() % 3 == 0)),
          part(
              ScorePart.of(
                      "whim",
                      5,
                      (request, machine) -> (request.name().length() + machine.id().length()) % 4)
                  .when((request, cluster) -> request.name().endsWith("7"))));
    }
  }

  private static int tier(RequestView request) {
    return request.labels().getOrDefault("tier", "").hashCode() % 3;
  }
}
