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
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Tells which pods were made from another template than a manifest's. It compares with the workload
 * as the cluster has it, or else with one pod of each revision.
 */
public final class Revisions {
  private static final JsonMapper JSON = new JsonMapper();

  /** Nothing adds these to a pod as a rule, so one that its template lacks has been taken out. */
  private static final List<String> PLACEMENT =
      List.of("nodeSelector", "affinity", "topologySpreadConstraints");

  /** The fields of a template that an API server fills in. */
  private static final Set<String> DEFAULTED =
      Set.of(
          "dnsPolicy",
          "restartPolicy",
          "schedulerName",
          "serviceAccount",
          "serviceAccountName",
          "terminationGracePeriodSeconds",
          "terminationMessagePath",
          "terminationMessagePolicy",
          "imagePullPolicy",
          "protocol",
          "scheme",
          "path",
          "timeoutSeconds",
          "periodSeconds",
          "successThreshold",
          "failureThreshold",
          "apiVersion",
          "defaultMode",
          "divisor",
          "expirationSeconds",
          "volumeMode");

  /** As text, which is several times smaller than a tree. */
  private final Table<Identity, String, String> samples = HashBasedTable.create();

  private final Map<Identity, String> stored = new HashMap<>();

  /** Takes in a workload from a cluster. */
  public void addStored(Identity workload, JsonNode tree) {
    if (Update.KINDS.contains(workload.kind())) {
      stored.put(workload, tree.at("/spec/template").toString());
    }
  }

  /** If not, a field that was only taken out of a template may go unnoticed. */
  public boolean hasStored(Identity workload) {
    return stored.containsKey(workload);
  }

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
    if (hasStored(workload)
        && differsFromStored(template, JSON.readTree(requireNonNull(stored.get(workload))))) {
      return pods;
    }
    // Pods of several revisions are those of a rollout that is under way.
    if (hasStored(workload) && samples.row(workload).size() <= 1) {
      return List.of();
    }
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

  /** Annotations that the manifest lacks stay, as that of a restart does. */
  private static boolean differsFromStored(JsonNode template, JsonNode stored) {
    return !isWithin("", template, stored)
        || !isWithin("", withoutDefaults(stored.path("spec")), template.path("spec"));
  }

  private static JsonNode withoutDefaults(JsonNode tree) {
    if (tree instanceof ObjectNode object) {
      object.remove(DEFAULTED);
    }
    tree.forEach(Revisions::withoutDefaults);
    return tree;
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
    String given = plain(part);
    String found = plain(whole);
    return given.isEmpty()
        || given.equals(found)
        || (found.isEmpty() && part.asString("").matches("(?i)0|false|no|off"))
        || (path.matches(".*\\.(resources\\..*|sizeLimit|divisor)")
            && Quantities.areEqual(given, found));
  }

  /** kubectl reads YAML 1.1, with its octal numbers and its words for true and false. */
  private static String plain(JsonNode value) {
    String text = value.isValueNode() ? value.asString("") : "";
    if (text.matches("0o?[0-7]{1,4}")) {
      return Integer.toString(Integer.parseInt(text.replace("o", ""), 8));
    }
    return text.matches("(?i)y|yes|on|true")
        ? "true"
        : text.matches("(?i)n|no|off|false") ? "false" : text;
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(item -> item.asString("")).toList();
  }
}
