package dev.stowage.kubernetes.internal.admission;

import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.LimitRange;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Applies the LimitRanges, RuntimeClasses and ResourceQuotas of the input to pods that are yet to
 * be made.
 */
public final class NewPods {
  public static final Set<String> KINDS = Set.of("LimitRange", "RuntimeClass", "ResourceQuota");

  private record RuntimeClass(@Nullable Overhead overhead, @Nullable Scheduling scheduling) {
    record Overhead(@Nullable Map<String, Quantity> podFixed) {}

    record Scheduling(
        @Nullable Map<String, String> nodeSelector,
        @Nullable List<io.fabric8.kubernetes.api.model.Toleration> tolerations) {}
  }

  /**
   * What has been done to a spec.
   *
   * @param complete false if it names a runtime class that the input lacks
   * @param refusal why no pod with it would be made, or null
   */
  public record Outcome(boolean complete, @Nullable String refusal) {}

  private final LimitRanges ranges = new LimitRanges();
  private final ResourceQuotas quotas = new ResourceQuotas();
  private final Map<String, RuntimeClass> runtimes = new HashMap<>();
  private boolean any;

  public void add(Identity id, JsonNode tree) {
    any = true;
    switch (id.kind()) {
      case "LimitRange" -> ranges.add(id, Binder.bind(tree, LimitRange.class));
      case "ResourceQuota" -> quotas.add(id, Binder.bind(tree, ResourceQuota.class));
      default -> runtimes.put(id.name(), Binder.bind(tree, RuntimeClass.class));
    }
  }

  public boolean hasRules() {
    return any;
  }

  static List<Container> containersOf(PodSpec spec) {
    return Stream.concat(
            Absent.orEmpty(spec.getInitContainers()).stream(),
            Absent.orEmpty(spec.getContainers()).stream())
        .toList();
  }

  /** Has the quotas count from the pods that exist already. */
  public void begin(Collection<KnownPod> existing) {
    quotas.countFrom(existing);
  }

  /** Changes a spec as an API server would. To do so twice changes nothing more. */
  public Outcome fillIn(String namespace, PodSpec spec) {
    Optional<String> refusal =
        ranges.apply(namespace, spec).map(fault -> "a LimitRange refuses it, as " + fault);
    RuntimeClass runtime = runtimes.get(Absent.orEmpty(spec.getRuntimeClassName()));
    if (runtime != null && runtime.overhead != null) {
      spec.setOverhead(runtime.overhead.podFixed);
    }
    if (runtime != null && runtime.scheduling != null) {
      Map<String, String> selector = Absent.labels(spec.getNodeSelector());
      for (Map.Entry<String, String> label :
          Absent.labels(runtime.scheduling.nodeSelector).entrySet()) {
        if (!selector
            .computeIfAbsent(label.getKey(), key -> label.getValue())
            .equals(label.getValue())) {
          refusal =
              Optional.of(
                  "its runtime class needs another value of the node label " + label.getKey());
        }
      }
      spec.setNodeSelector(selector);
      spec.setTolerations(
          Stream.concat(
                  Absent.orEmpty(spec.getTolerations()).stream(),
                  Absent.orEmpty(runtime.scheduling.tolerations).stream())
              .distinct()
              .toList());
    }
    return new Outcome(
        runtime != null || Absent.orEmpty(spec.getRuntimeClassName()).isEmpty(),
        refusal.orElse(null));
  }

  /** A pod whose spec has been filled in, as it would be once it was made or refused. */
  public KnownPod admit(KnownPod pod, PodSpec spec, Outcome outcome) {
    PodFacts facts =
        outcome.refusal != null
            ? pod.facts().withObstacle("not-admitted", "it would not be made: " + outcome.refusal)
            : quotas.admit(pod, spec);
    boolean inDoubt =
        facts.hasClaims()
            && ranges.limitingClaims.contains(pod.request().labels().get(Keys.NAMESPACE));
    return pod.with(
        facts.withCaveats(
            inDoubt
                ? List.of(
                    new Caveat(
                        "quota",
                        "a LimitRange of its namespace limits claims, which is not judged"))
                : List.of()));
  }

  /** Gives back what a pod that is deleted took of its quotas. */
  public void release(KnownPod pod) {
    quotas.release(pod);
  }
}
