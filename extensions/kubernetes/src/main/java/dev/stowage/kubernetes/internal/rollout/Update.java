package dev.stowage.kubernetes.internal.rollout;

import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import java.math.RoundingMode;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a manifest says of how its workload's pods are replaced.
 *
 * @param givesReplicas if not, applying it leaves their number as it is
 */
public record Update(
    Identity workload,
    JsonNode template,
    JsonNode strategy,
    boolean paused,
    boolean givesReplicas) {
  static final Set<String> KINDS = Set.of("Deployment", "StatefulSet", "DaemonSet");

  /** Null for a kind whose pods are never replaced. */
  public static @Nullable Update of(Identity id, JsonNode manifest) {
    JsonNode spec = manifest.path("spec");
    return KINDS.contains(id.kind())
        ? new Update(
            id,
            spec.path("template"),
            spec.path(id.kind().equals("Deployment") ? "strategy" : "updateStrategy"),
            spec.path("paused").asBoolean(false),
            spec.hasNonNull("replicas") || id.kind().equals("DaemonSet"))
        : null;
  }

  boolean is(String type) {
    return strategy.path("type").asString("").equals(type);
  }

  /** Whether its controller would replace an outdated pod. */
  public boolean replaces(KnownPod pod, int firstOrdinal) {
    return !paused
        && !is("OnDelete")
        && (!workload.kind().equals("StatefulSet")
            || ordinalOf(pod.request().name()) - firstOrdinal
                >= amount("partition", "0", 0, RoundingMode.UP));
  }

  static long ordinalOf(String pod) {
    return requireNonNullElse(Longs.tryParse(pod.substring(pod.lastIndexOf('-') + 1)), 0L);
  }

  /** A number, or a percentage of the replicas. */
  int amount(String field, String usual, int replicas, RoundingMode rounding) {
    JsonNode given = strategy.path("rollingUpdate").path(field);
    String text = given.isContainer() ? given.toString() : given.asString(usual);
    if (!text.matches("\\d{1,9}%?")) {
      throw new BadField(
          "rollingUpdate." + field, "'" + text + "' is not a whole number or a percentage");
    }
    long number = Long.parseLong(text.replace("%", ""));
    return Ints.saturatedCast(
        text.endsWith("%") ? LongMath.divide(number * replicas, 100, rounding) : number);
  }
}
