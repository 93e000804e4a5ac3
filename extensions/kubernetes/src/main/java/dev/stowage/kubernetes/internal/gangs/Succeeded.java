package dev.stowage.kubernetes.internal.gangs;

import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Conditions;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A member of a gang that has done its work.
 *
 * @param owner its workload, or empty
 * @param scheduled when it was bound
 */
public record Succeeded(String gang, String owner, Instant scheduled) {
  /** Null for any other pod. */
  public static @Nullable Succeeded of(Identity id, JsonNode pod) {
    if (!pod.path("status").path("phase").asString("").equals("Succeeded")
        || pod.path("metadata").hasNonNull("deletionTimestamp")) {
      return null;
    }
    ObjectMeta metadata = Binder.bind(pod.path("metadata"), ObjectMeta.class);
    Map<String, String> labels = id.podLabels(metadata.getLabels(), id.controller(metadata));
    JsonNode scheduled = Conditions.of(pod, "PodScheduled").path("lastTransitionTime");
    return GangSizes.gangOf(labels)
        .map(
            gang ->
                new Succeeded(
                    gang,
                    labels.getOrDefault(Keys.OWNER, ""),
                    Absent.time(scheduled.asString(""), Instant.MIN)))
        .orElse(null);
  }

  /** A gang's name may be used again, as by each run of a CronJob, while old pods are kept. */
  boolean isOfTheSameRunAs(Roll.Member member) {
    return owner.equals(member.labels().getOrDefault(Keys.OWNER, ""))
        || !scheduled.isBefore(member.created());
  }
}
