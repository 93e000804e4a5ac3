package dev.stowage.kubernetes.internal.gangs;

import dev.stowage.kubernetes.internal.translate.Keys;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A kind of PodGroup object, each of which gives a gang's size as {@code spec.minMember}. */
public enum PodGroupApi {
  SCHEDULER_PLUGINS("scheduling.x-k8s.io", "v1alpha1", "scheduling.x-k8s.io/pod-group"),
  VOLCANO("scheduling.volcano.sh", "v1beta1", Keys.POD_GROUP);

  public static final String KIND = "PodGroup";

  public final String group;
  public final String version;

  /** The pod label that names the object. */
  final String label;

  PodGroupApi(String group, String version, String label) {
    this.group = group;
    this.version = version;
    this.label = label;
  }

  public static Optional<PodGroupApi> of(String apiVersion) {
    return Stream.of(values()).filter(api -> apiVersion.startsWith(api.group + "/")).findAny();
  }

  public static int sizeOf(JsonNode podGroup) {
    return Math.max(1, podGroup.path("spec").path("minMember").asInt(1));
  }

  /** Volcano's pods name their group in an annotation, and annotations are not kept. */
  public static void copyAnnotationToLabel(JsonNode podOrWorkload) {
    for (JsonNode pod :
        List.of(
            podOrWorkload,
            podOrWorkload.path("spec").path("template"),
            podOrWorkload.path("spec").path("jobTemplate").path("spec").path("template"))) {
      for (String key :
          List.of("scheduling.volcano.sh/group-name", "scheduling.k8s.io/group-name")) {
        if (pod.path("metadata") instanceof ObjectNode metadata
            && metadata.path("annotations").path(key).isString()) {
          ObjectNode labels =
              metadata.path("labels") instanceof ObjectNode given
                  ? given
                  : metadata.putObject("labels");
          labels.set(Keys.POD_GROUP, metadata.path("annotations").path(key));
        }
      }
    }
  }
}
