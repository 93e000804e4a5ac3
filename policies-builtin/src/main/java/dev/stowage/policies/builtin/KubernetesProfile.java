package dev.stowage.policies.builtin;

import static java.util.Objects.requireNonNullElse;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import dev.stowage.spi.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;

/**
 * The scores of kube-scheduler 1.34's default profile, under its plug-ins' names and weights. Each
 * part is 0 to 100 before weighting, and one that has nothing to say is left out, as it is there.
 * The settings give other weights, and another strategy for NodeResourcesFit.
 */
@AutoService(PlacementPolicy.class)
public final class KubernetesProfile extends BuiltinPolicy {
  static final int TOP = 100;

  private final Scorer fit;
  private final List<ScorePart> parts;

  public KubernetesProfile() {
    this(ResourceScores::leastAllocated, Map.of());
  }

  private KubernetesProfile(Scorer fit, Map<String, Long> weights) {
    super(5, "kubernetes", "what kube-scheduler's default profile prefers", ScoreScope.ANYTHING);
    this.fit = fit;
    Map<String, Long> unread = new TreeMap<>(weights);
    ToLongBiFunction<String, Long> weight =
        (name, usual) -> requireNonNullElse(unread.remove(name), usual);
    List<ScorePart> all =
        List.of(
            ResourceScores.fit(weight.applyAsLong("NodeResourcesFit", 1L), fit),
            ResourceScores.balance(weight.applyAsLong("NodeResourcesBalancedAllocation", 1L)),
            NodeScores.taints(weight.applyAsLong("TaintToleration", 3L)),
            NodeScores.affinity(weight.applyAsLong("NodeAffinity", 2L)),
            SpreadScores.part(weight.applyAsLong("PodTopologySpread", 2L)),
            PodAffinityScores.part(weight.applyAsLong("InterPodAffinity", 2L)),
            ImageScores.part(weight.applyAsLong("ImageLocality", 1L)));
    if (!unread.isEmpty()) {
      throw new IllegalArgumentException(
          "scoreWeights names %s, but the parts are %s"
              .formatted(unread.keySet(), all.stream().map(ScorePart::name).toList()));
    }
    List<ScorePart> enabled = all.stream().filter(part -> part.weight() > 0).toList();
    // With no parts at all, the engine would fall back on score().
    parts = enabled.isEmpty() ? List.of(ResourceScores.fit(1, (request, machine) -> 0)) : enabled;
  }

  @Override
  public PlacementPolicy configure(Settings settings) {
    return new KubernetesProfile(
        FitStrategy.of(settings),
        pairs("scoreWeights", settings.getString("scoreWeights", ""), 1_000_000));
  }

  /** A setting such as {@code cpu:2|memory:1}. */
  static Map<String, Long> pairs(String setting, String text, long most) {
    Map<String, Long> pairs = new LinkedHashMap<>();
    for (String pair : text.isBlank() ? new String[0] : text.split("[|,]", -1)) {
      int colon = pair.lastIndexOf(':');
      if (colon < 1) {
        throw new IllegalArgumentException(
            "%s takes pairs such as a:2|b:1, not '%s'".formatted(setting, pair));
      }
      pairs.put(pair.substring(0, colon).strip(), number(setting, pair.substring(colon + 1), most));
    }
    return pairs;
  }

  static long number(String setting, String text, long most) {
    if (!text.strip().matches("\\d{1,9}") || Long.parseLong(text.strip()) > most) {
      throw new IllegalArgumentException(
          "%s: '%s' is not a whole number from 0 to %s".formatted(setting, text, most));
    }
    return Long.parseLong(text.strip());
  }

  /** Only the two resource parts, as the others are relative to the feasible machines. */
  @Override
  public long score(RequestView request, MachineView machine) {
    return fit.score(request, machine) + ResourceScores.balanced(request, machine);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return parts;
  }
}
