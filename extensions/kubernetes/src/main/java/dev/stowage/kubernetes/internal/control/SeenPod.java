package dev.stowage.kubernetes.internal.control;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Request;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Conditions;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is kept of one version of a pod.
 *
 * @param node empty while it waits
 * @param request null if it cannot be translated
 * @param obstacle why it cannot be scheduled as it stands
 * @param deadline when it should be gone, if it is terminating
 * @param told the message of its {@code PodScheduled} condition if that is false, else empty
 * @param nominated the node in its {@code nominatedNodeName}, or empty
 */
public record SeenPod(
    Identity id,
    String uid,
    String version,
    Instant created,
    String schedulerName,
    String node,
    int priority,
    boolean mayPreempt,
    boolean gated,
    @Nullable Request request,
    @Nullable Why obstacle,
    @Nullable Instant deadline,
    String told,
    String nominated,
    List<Mount> mounts) {

  /** Null for a pod that needs no room. */
  public static @Nullable SeenPod of(JsonNode tree) {
    JsonNode metadata = tree.path("metadata");
    JsonNode spec = tree.path("spec");
    Identity id = Identity.of("Pod", metadata, "default");
    Request request = null;
    List<Mount> mounts = List.of();
    Why obstacle;
    try {
      Pod pod = Binder.bind(tree, Pod.class);
      if (pod.getStatus() != null) {
        // Only manifests take a nomination for a caveat.
        pod.getStatus().setNominatedNodeName(null);
      }
      KnownPod known = KnownPod.of(id, pod, new Pods(), 0).orElse(null);
      if (known == null) {
        return null;
      }
      request = known.request();
      mounts = known.facts().mounts();
      List<String> unmodelled = known.facts().caveats().stream().map(Caveat::message).toList();
      obstacle =
          unmodelled.isEmpty() ? null : new Why(Why.UNSUPPORTED, String.join(", and ", unmodelled));
    } catch (BadField | IllegalArgumentException | ArithmeticException e) {
      obstacle = new Why(Why.UNSUPPORTED, "it cannot be read: " + e.getMessage());
    }
    return new SeenPod(
        id,
        text(metadata, "uid"),
        text(metadata, "resourceVersion"),
        requireNonNullElse(time(metadata, "creationTimestamp"), Instant.EPOCH),
        text(spec, "schedulerName").intern(),
        text(spec, "nodeName").intern(),
        spec.path("priority").asInt(0),
        !text(spec, "preemptionPolicy").equals("Never"),
        !spec.path("schedulingGates").isEmpty(),
        request,
        obstacle,
        time(metadata, "deletionTimestamp"),
        told(Conditions.of(tree, "PodScheduled")),
        text(tree.path("status"), "nominatedNodeName"),
        mounts);
  }

  private static String told(JsonNode condition) {
    return text(condition, "status").equals("False") ? text(condition, "message") : "";
  }

  private static String text(JsonNode object, String field) {
    return object.path(field).asString("");
  }

  private static @Nullable Instant time(JsonNode object, String field) {
    String text = text(object, field);
    return text.isEmpty() ? null : Instant.parse(text);
  }

  /** The same pod, when the ledger cannot count it. */
  SeenPod unreadable() {
    return new SeenPod(
        id,
        uid,
        version,
        created,
        schedulerName,
        node,
        priority,
        mayPreempt,
        gated,
        null,
        obstacle,
        deadline,
        told,
        nominated,
        mounts);
  }

  /** Its name in the ledger: {@code namespace/name}. */
  public String name() {
    return id.qualified();
  }

  Map<String, String> labels() {
    return request == null ? Map.of() : request.labels();
  }
}
