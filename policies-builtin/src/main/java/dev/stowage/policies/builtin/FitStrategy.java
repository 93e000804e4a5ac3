package dev.stowage.policies.builtin;

import static dev.stowage.policies.builtin.KubernetesProfile.TOP;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Scorer;
import dev.stowage.spi.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** NodeResourcesFit's score under any of kube-scheduler's scoring strategies. */
final class FitStrategy implements Scorer {
  private static final String LEAST = "LeastAllocated";
  private static final String MOST = "MostAllocated";
  private static final String RATIO = "RequestedToCapacityRatio";
  private static final String USUAL_RESOURCES = "cpu:1|memory:1";

  private final String type;
  private final Map<String, Long> weights = new LinkedHashMap<>();

  /** Scores by the percentage in use. */
  private final NavigableMap<Long, Long> shape = new TreeMap<>();

  private FitStrategy(String type, String resources, String points) {
    if (!List.of(LEAST, MOST, RATIO).contains(type)) {
      throw new IllegalArgumentException(
          "scoringStrategy must be %s, %s or %s, not '%s'".formatted(LEAST, MOST, RATIO, type));
    }
    this.type = type;
    KubernetesProfile.pairs("scoringResources", resources, TOP)
        .forEach(
            (name, weight) ->
                weights.put(
                    name.equals("nvidia.com/gpu") ? Resources.GPU : name, Math.max(1, weight)));
    KubernetesProfile.pairs("scoringShape", points, 10)
        .forEach(
            (use, score) ->
                shape.put(KubernetesProfile.number("scoringShape", use, TOP), score * 10));
    if (type.equals(RATIO) && shape.isEmpty()) {
      throw new IllegalArgumentException(RATIO + " needs a scoringShape, such as 0:0|100:10");
    }
  }

  static Scorer of(Settings settings) {
    String type = settings.getString("scoringStrategy", LEAST);
    String resources = settings.getString("scoringResources", USUAL_RESOURCES);
    FitStrategy strategy = new FitStrategy(type, resources, settings.getString("scoringShape", ""));
    return type.equals(LEAST) && resources.equals(USUAL_RESOURCES)
        ? ResourceScores::leastAllocated
        : strategy;
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    long sum = 0;
    long counted = 0;
    for (Map.Entry<String, Long> each : weights.entrySet()) {
      String name = each.getKey();
      long capacity = machine.capacity().get(name);
      long asked = request.estimatedUse().get(name);
      if (capacity == 0 || (asked == 0 && !isAlwaysScored(name))) {
        continue;
      }
      long score = score(capacity, machine.estimatedUse().get(name), asked);
      sum += score * each.getValue();
      counted += type.equals(RATIO) && score == 0 ? 0 : each.getValue();
    }
    if (counted == 0) {
      return 0;
    }
    return type.equals(RATIO) ? Math.round((double) sum / counted) : sum / counted;
  }

  private static boolean isAlwaysScored(String name) {
    return name.equals(Resources.CPU)
        || name.equals(Resources.MEMORY)
        || name.equals("ephemeral-storage");
  }

  private long score(long capacity, long used, long asked) {
    if (type.equals(LEAST)) {
      return ResourceScores.percentLeft(capacity, used, asked);
    }
    long inUse = asked >= capacity - used ? TOP : ResourceScores.percent(used + asked, capacity);
    if (type.equals(MOST)) {
      return inUse;
    }
    Map.Entry<Long, Long> below = shape.lowerEntry(inUse);
    Map.Entry<Long, Long> above = shape.ceilingEntry(inUse);
    if (below == null || above == null) {
      return requireNonNullElse(below, above).getValue();
    }
    return below.getValue()
        + (above.getValue() - below.getValue())
            * (inUse - below.getKey())
            / (above.getKey() - below.getKey());
  }
}
