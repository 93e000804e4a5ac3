package dev.stowage.kubernetes.internal.live;

import com.google.common.base.CaseFormat;
import dev.stowage.kubernetes.internal.control.Calls;
import dev.stowage.kubernetes.internal.control.Reply;
import dev.stowage.kubernetes.internal.control.SeenPod;
import dev.stowage.kubernetes.internal.control.Why;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** A controller's calls, as requests to the API server. */
final class RealCalls implements Calls {

  private final Outbox outbox;
  private final Executor loop;
  private final String schedulerName;
  private final String identity;
  private final Metrics metrics;
  private final Consumer<String> log;

  private final WriteTimeout timeout;

  RealCalls(
      Outbox outbox,
      WriteTimeout timeout,
      Executor loop,
      Setup setup,
      String identity,
      Metrics metrics) {
    this.outbox = outbox;
    this.timeout = timeout;
    this.loop = loop;
    this.identity = identity;
    this.metrics = metrics;
    schedulerName = setup.rules().schedulerName();
    log = setup.log();
  }

  private static String pathOf(SeenPod pod) {
    return Resource.PODS.pathOf(pod.name());
  }

  private void write(
      Outbox.Urgency urgency,
      String call,
      String method,
      String path,
      Object body,
      Consumer<Reply> then) {
    outbox.post(
        new Outbox.Letter(
            urgency,
            call,
            method,
            path,
            () -> body,
            answer -> "",
            reply -> loop.execute(() -> then.accept(reply))));
  }

  @Override
  public void bind(SeenPod pod, String node, Consumer<Reply> then) {
    Map<String, Object> binding =
        Map.of(
            "apiVersion",
            "v1",
            "kind",
            "Binding",
            "metadata",
            Map.of("name", pod.id().name(), "uid", pod.uid()),
            "target",
            Map.of("kind", "Node", "name", node));
    write(Outbox.Urgency.ACTION, "bind", "POST", pathOf(pod) + "/binding", binding, then);
  }

  @Override
  public void findNode(SeenPod pod, Consumer<Reply> then) {
    outbox.post(
        new Outbox.Letter(
            Outbox.Urgency.ACTION,
            "get",
            "GET",
            pathOf(pod),
            () -> null,
            found ->
                found.path("metadata").path("uid").asString("").equals(pod.uid())
                    ? found.path("spec").path("nodeName").asString("")
                    : "",
            reply -> loop.execute(() -> then.accept(reply))));
  }

  @Override
  public void tryEviction(SeenPod pod, Consumer<Reply> then) {
    evict(pod, "try-eviction", "?dryRun=All", then);
  }

  @Override
  public void evict(SeenPod pod, Consumer<Reply> then) {
    evict(pod, "evict", "", then);
  }

  private void evict(SeenPod pod, String call, String query, Consumer<Reply> then) {
    Map<String, Object> eviction =
        Map.of(
            "apiVersion",
            "policy/v1",
            "kind",
            "Eviction",
            "metadata",
            Map.of("name", pod.id().name()),
            "deleteOptions",
            Map.of("preconditions", Map.of("uid", pod.uid())));
    write(Outbox.Urgency.ACTION, call, "POST", pathOf(pod) + "/eviction" + query, eviction, then);
  }

  @Override
  public Duration settleTime() {
    return timeout.longest();
  }

  @Override
  public void askForVolume(ClaimPlan.Step step, String node, Consumer<Reply> then) {
    ObjectNode patch = ApiServer.JSON.createObjectNode();
    ObjectNode annotations =
        patch.putObject("metadata").put("resourceVersion", step.version()).putObject("annotations");
    if (step.volume().isEmpty()) {
      annotations.put("volume.kubernetes.io/selected-node", node);
      write(
          Outbox.Urgency.ACTION,
          "provision",
          "PATCH",
          Resource.CLAIMS.pathOf(step.claim()),
          patch,
          then);
      return;
    }
    // With this, the volume controller frees the volume again if the claim ends up with another.
    annotations.put("pv.kubernetes.io/bound-by-controller", "yes");
    Identity claim = Resource.CLAIMS.identityOf(step.claim());
    patch
        .putObject("spec")
        .putObject("claimRef")
        .put("apiVersion", "v1")
        .put("kind", claim.kind())
        .put("namespace", claim.namespace())
        .put("name", claim.name())
        .put("uid", step.claimUid());
    write(
        Outbox.Urgency.ACTION,
        "bind-volume",
        "PATCH",
        Resource.VOLUMES.pathOf(step.volume()),
        patch,
        then);
  }

  @Override
  public void markWaiting(SeenPod pod, Why why, String nominated, Consumer<Reply> then) {
    Map<String, String> condition =
        new HashMap<>(
            Map.of(
                "type",
                "PodScheduled",
                "status",
                "False",
                "reason",
                why.reason(),
                "message",
                why.text()));
    if (pod.told().isEmpty()) {
      condition.put("lastTransitionTime", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    }
    // The version keeps this from landing on a pod that has been bound meanwhile.
    Map<String, Object> patch =
        Map.of(
            "metadata",
            Map.of("resourceVersion", pod.version()),
            "status",
            Map.of("conditions", List.of(condition), "nominatedNodeName", nominated));
    write(Outbox.Urgency.CONDITION, "condition", "PATCH", pathOf(pod) + "/status", patch, then);
  }

  @Override
  public void note(SeenPod pod, Note note, String message) {
    String reason = CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, note.name());
    log.accept(pod.name() + ": " + message);
    metrics.noted(reason);
    Instant now = Instant.now();
    outbox.post(
        new Outbox.Letter(
            Outbox.Urgency.NOTE,
            "event",
            "POST",
            "/apis/events.k8s.io/v1/namespaces/" + pod.id().namespace() + "/events",
            () -> event(pod, note, reason, message, now),
            answer -> "",
            reply -> {}));
  }

  private Map<String, Object> event(
      SeenPod pod, Note note, String reason, String message, Instant time) {
    return Map.of(
        "action",
        note == Note.PREEMPTED || note == Note.EVICTION_REFUSED ? "Preempting" : "Scheduling",
        "metadata",
        Map.of("name", "stowage." + UUID.randomUUID()),
        "eventTime",
        Leadership.MICROS.format(time),
        "reportingController",
        schedulerName,
        "reportingInstance",
        identity,
        "regarding",
        Map.of(
            "apiVersion",
            "v1",
            "kind",
            "Pod",
            "namespace",
            pod.id().namespace(),
            "name",
            pod.id().name(),
            "uid",
            pod.uid()),
        "type",
        note == Note.SCHEDULED || note == Note.PREEMPTED ? "Normal" : "Warning",
        "reason",
        reason,
        "note",
        Why.shortened(message));
  }
}
