package dev.stowage.kubernetes.internal.rollout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Quantities;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Tells which pods were made from another template than a manifest's. It keeps one pod of each
 * revision.
 */
public final class Revisions {
  private static final JsonMapper JSON = new JsonMapper();

  /** Nothing adds these to a pod as a rule, so one that its template lacks has been taken out. */
  private static final List<String> PLACEMENT =
      List.of("nodeSelector", "affinity", "topologySpreadConstraints");

  /** As text, which is several times smaller than a tree. */
  private final Table<Identity, String, String> samples = HashBasedTable.create();

  private static String revisionOf(KnownPod pod) {
    Map<String, String> labels = pod.request().labels();
    return labels.getOrDefault(Keys.TEMPLATE_HASH, labels.getOrDefault(Keys.REVISION_HASH, ""));
  }

  public void add(KnownPod pod, JsonNode tree) {
    Identity owner = pod.owner();
    if (owner != null
        && Update.KINDS.contains(owner.kind())
        && !samples.contains(owner, revisionOf(pod))) {
      ObjectNode sample = JSON.createObjectNode().set("spec", tree.path("spec"));
      for (String field : List.of("labels", "annotations")) {
        if (tree.path("metadata").has(field)) {
          sample.withObjectProperty("metadata").set(field, tree.path("metadata").get(field));
        }
      }
      samples.put(owner, revisionOf(pod), sample.toString());
    }
  }

  /** With {@code asBound}, a new pod as it would be with its defaults and a node. */
  public List<KnownPod> outdated(
      Identity workload, JsonNode template, Request asBound, List<KnownPod> pods) {
    Map<String, Boolean> changed = new HashMap<>();
    return pods.stream()
        .filter(
            pod ->
                changed.computeIfAbsent(
                    revisionOf(pod),
                    revision ->
                        amountsDiffer(asBound, pod.onceBound())
                            || differs(
                                workload,
                                template,
                                JSON.readTree(requireNonNull(samples.get(workload, revision))))))
        .toList();
  }

  /** A running pod may have containers that a webhook has added. */
  private static boolean amountsDiffer(Request template, Request running) {
    return template.images().containsAll(running.images())
        && !running.resources().equals(template.resources());
  }

  private static boolean differs(Identity workload, JsonNode template, JsonNode pod) {
    JsonNode spec = template.path("spec").deepCopy();
    JsonNode running = pod.path("spec");
    if (workload.kind().equals("DaemonSet")) {
      // Its controller puts the pod's own node in place of these.
      for (JsonNode each : List.of(spec, running)) {
        if (each.at("/affinity/nodeAffinity") instanceof ObjectNode affinity) {
          affinity.remove("requiredDuringSchedulingIgnoredDuringExecution");
        }
      }
    }
    boolean addedTo =
        running.has("runtimeClassName") || running.toString().contains("atchLabelKeys");
    // A controller always gives a pod labels, so one with none is from a dump that was cut down.
    return (!pod.at("/metadata/labels").isEmpty()
            && !isWithin("", template.at("/metadata/labels"), pod.at("/metadata/labels")))
        || !isWithin("", template.at("/metadata/annotations"), pod.at("/metadata/annotations"))
        || !isWithin("", spec, running)
        || PLACEMENT.stream()
            .filter(field -> !addedTo || !(spec.has(field) || field.equals("nodeSelector")))
            .anyMatch(field -> !isWithin(field, running.path(field), spec.path(field)));
  }

  /**
   * Defaults and webhooks add fields and items, so all that the part says need only be in the
   * whole.
   */
  private static boolean isWithin(String path, JsonNode part, JsonNode whole) {
    if (part.isObject()) {
      return part.properties().stream()
          .allMatch(
              field ->
                  isWithin(
                      path + "." + field.getKey(), field.getValue(), whole.path(field.getKey())));
    }
    if (part.isArray()) {
      return (path.endsWith(".args") || path.endsWith(".command"))
          ? texts(part).equals(texts(whole))
          : part.valueStream()
              .allMatch(item -> whole.valueStream().anyMatch(other -> isWithin(path, item, other)));
    }
    String given = part.asString("");
    String found = whole.isValueNode() ? whole.asString("") : "";
    return given.isEmpty()
        || given.equals(found)
        || (found.isEmpty() && given.matches("(?i)0|false|no|off"))
        || (whole.isBoolean()
            && given.matches(whole.asBoolean() ? "(?i)y|yes|on|true" : "(?i)n|no|off|false"))
        || (whole.isNumber()
            && given.matches("0o?[0-7]{1,4}")
            && Integer.parseInt(given.replace("o", ""), 8) == whole.asInt(-1))
        || (path.matches(".*\\.(resources\\..*|sizeLimit|divisor)")
            && Quantities.areEqual(given, found));
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(item -> item.asString("")).toList();
  }
}
