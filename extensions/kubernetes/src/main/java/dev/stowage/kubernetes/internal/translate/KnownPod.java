package dev.stowage.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a pod.
 *
 * @param onceBound what it is to other pods once it has a node; the name may differ
 * @param node empty while it waits
 * @param owner its workload: for a pod of a Deployment's ReplicaSet, the Deployment
 * @param order its object's place in the input
 */
public record KnownPod(
    Request request,
    Request onceBound,
    String node,
    @Nullable Identity owner,
    Priority priority,
    int order,
    PodFacts facts) {
  /** A priority as given: a number, or else a class, which may be empty. */
  public record Priority(@Nullable Integer value, String className) {
    public static Priority of(PodSpec spec) {
      return new Priority(spec.getPriority(), Absent.orEmpty(spec.getPriorityClassName()).intern());
    }
  }

  /** Empty for a pod that has finished, or is being deleted before it was ever bound. */
  public static Optional<KnownPod> of(Identity id, Pod pod, Pods translator, int order) {
    return of(id, pod, translator, order, isStored(pod));
  }

  /** Whether an object is from an API server, and not a manifest that is yet to be applied. */
  public static boolean isStored(HasMetadata object) {
    return object.getMetadata().getUid() != null
        || object.getMetadata().getResourceVersion() != null;
  }

  /** The same, for a caller that knows whether its runtime class has been applied. */
  public static Optional<KnownPod> of(
      Identity id, Pod pod, Pods translator, int order, boolean admitted) {
    PodSpec spec = BadField.required("spec", pod.getSpec());
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    ObjectMeta metadata = pod.getMetadata();
    String node = Absent.orEmpty(spec.getNodeName()).intern();
    boolean terminating = metadata.getDeletionTimestamp() != null;
    if ("Succeeded".equals(status.getPhase())
        || "Failed".equals(status.getPhase())
        || (terminating && node.isEmpty())) {
      return Optional.empty();
    }
    Identity owner = workloadOf(id, metadata);
    Map<String, String> labels = id.podLabels(metadata.getLabels(), owner);
    if (terminating) {
      labels.put(Keys.TERMINATING, "true");
    }
    if (isStored(pod)) {
      PodNeighbours.forgetLabelKeys(spec);
    }
    Request request =
        BadField.in(
            "spec",
            () ->
                translator.translate(id.qualified(), labels, spec, node.isEmpty() ? null : status));
    PodFacts facts =
        PodFacts.of(id, spec, node.isEmpty(), admitted)
            .asSeen(seen(metadata, node.isEmpty() ? status : new PodStatus()))
            .withCaveats(node.isEmpty() ? UnknownFields.in(spec, isStored(pod)) : List.of());
    if (node.isEmpty() && !Absent.orEmpty(status.getNominatedNodeName()).isEmpty()) {
      facts =
          facts.withCaveats(
              List.of(
                  Unmodelled.of(
                      Unmodelled.NOMINATION,
                      "nomination for node " + status.getNominatedNodeName())));
    }
    Request onceBound =
        node.isEmpty()
            ? BadField.in("spec", () -> translator.translate(id.qualified(), labels, spec, status))
            : request;
    return Optional.of(
        new KnownPod(request, onceBound, node, owner, Priority.of(spec), order, facts));
  }

  private static PodFacts.Seen seen(ObjectMeta metadata, PodStatus status) {
    return new PodFacts.Seen(
        BadField.in(
            "metadata.creationTimestamp",
            () -> Absent.time(metadata.getCreationTimestamp(), Instant.MAX)),
        Absent.orEmpty(status.getConditions()).stream()
            .filter(each -> "PodScheduled".equals(each.getType()))
            .map(each -> Absent.orEmpty(each.getMessage()))
            .findAny()
            .orElse(""),
        Absent.orEmpty(status.getNominatedNodeName()));
  }

  /**
   * A Deployment names its ReplicaSets after itself and the hash, so they need not be in the input.
   */
  private static @Nullable Identity workloadOf(Identity pod, ObjectMeta metadata) {
    Identity owner = pod.controller(metadata);
    String suffix = "-" + Absent.labels(metadata.getLabels()).get(Keys.TEMPLATE_HASH);
    return owner != null && owner.kind().equals("ReplicaSet") && owner.name().endsWith(suffix)
        ? new Identity(
            "Deployment",
            owner.namespace(),
            owner.name().substring(0, owner.name().length() - suffix.length()).intern())
        : owner;
  }

  /**
   * A bound pod with the constraints of one that waits. Empty if they cannot be read, which is no
   * fault in a pod that has its node. It clears the spec's node.
   */
  public Optional<Request> withConstraints(PodSpec spec, Pods translator) {
    spec.setNodeName(null);
    try {
      return Optional.of(
          translator.translate(request.name(), request.labels(), spec, null).toBuilder()
              .resources(request.resources().with(Resources.GPU, 0))
              .limits(request.limits())
              .estimatedUse(request.estimatedUse())
              .build());
    } catch (BadField | IllegalArgumentException unreadable) {
      return Optional.empty();
    }
  }

  public boolean isTerminating() {
    return request.labels().containsKey(Keys.TERMINATING);
  }

  public KnownPod with(PodFacts others) {
    return new KnownPod(request, onceBound, node, owner, priority, order, others);
  }
}
