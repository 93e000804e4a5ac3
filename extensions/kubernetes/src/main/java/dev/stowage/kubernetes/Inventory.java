package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.Documents.Document;
import dev.stowage.kubernetes.internal.admission.NewPods;
import dev.stowage.kubernetes.internal.gangs.GangSizes;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import dev.stowage.kubernetes.internal.live.ClusterDump;
import dev.stowage.kubernetes.internal.rollout.Revisions;
import dev.stowage.kubernetes.internal.rollout.Update;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Nodes;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import dev.stowage.kubernetes.internal.translate.Pods;
import dev.stowage.kubernetes.internal.volumes.Storage;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Keeps what matters of each object as it is read. */
final class Inventory {
  private static final Pattern KNOWN_GROUP =
      Pattern.compile("[^/]*|(apps|batch|extensions|(scheduling|storage|node)\\.k8s\\.io)/.*");

  /** The update is null unless it is a manifest that may change a running workload. */
  record Located(Workload workload, String where, int order, @Nullable Update update) {}

  final Pods translator = new Pods();
  final Priorities priorities = new Priorities();
  final Map<String, Machine> machines = new LinkedHashMap<>();
  final Map<Identity, KnownPod> pods = new LinkedHashMap<>();
  final Map<Identity, Located> workloads = new LinkedHashMap<>();
  final Map<String, Map<String, String>> namespaces = new HashMap<>();
  final Map<String, Integer> passedOver = new TreeMap<>();
  final Set<String> repeated = new LinkedHashSet<>();

  /** Bound pods as they would be if they had to be placed, where that matters. */
  final Map<String, Request> movable = new HashMap<>();

  final Map<Identity, Daemon> daemonsOfPods = new LinkedHashMap<>();
  final Map<Identity, Succeeded> succeeded = new HashMap<>();
  final GangSizes gangSizes = new GangSizes();
  final Storage storage = new Storage();
  final NewPods admission = new NewPods();

  /** The waiting pods that are yet to be made, to which objects later in the input may apply. */
  final Map<Identity, Pod> unmade = new HashMap<>();

  final Revisions revisions = new Revisions();
  final List<ClusterDump.Gap> gaps = new ArrayList<>();
  SchedulerProfile profile = SchedulerProfile.NONE;

  /** For objects that give none; null until it is chosen. */
  @Nullable String namespace;

  private int order;
  boolean forMoving;

  String namespace() {
    return requireNonNullElse(namespace, "default");
  }

  void addMachine(Machine machine) {
    put(
        machine.toBuilder()
            .label(Keys.HOSTNAME, machine.labels().getOrDefault(Keys.HOSTNAME, machine.id()))
            .build());
  }

  private void put(Machine machine) {
    noteRepeat(machines.put(machine.id(), machine), new Identity("Node", "", machine.id()));
  }

  private void noteRepeat(@Nullable Object replaced, Identity id) {
    if (replaced != null) {
      repeated.add(id.toString());
    }
  }

  /** A live cluster's workloads make their own pods, so only their templates are kept. */
  void addFromCluster(String server, JsonNode object) {
    String kind = object.path("kind").asString("");
    if (Workload.KINDS.containsKey(kind)) {
      revisions.addStored(Identity.of(kind, object.path("metadata"), namespace()), object);
    } else {
      add(new Document(server, 0, object, ""));
    }
  }

  void add(Document document) {
    JsonNode tree = document.tree();
    String kind =
        tree.path("kind").asString("").isEmpty()
            ? document.listKind()
            : tree.path("kind").asString("");
    if (tree.isNull()) {
      return;
    }
    if (tree.has("items") && (kind.isEmpty() || kind.endsWith("List"))) {
      // Those that could not be streamed: of a list in a list, or met before their kind was known.
      tree.get("items")
          .forEach(
              item ->
                  add(
                      new Document(
                          document.source(),
                          document.line(),
                          item,
                          kind.replaceFirst("List$", ""))));
      return;
    }
    if (!tree.isObject() || kind.isEmpty()) {
      throw new ManifestException(
          document.where(), "this is not a Kubernetes object, as it has no kind");
    }
    Identity id = Identity.of(kind.intern(), tree.path("metadata"), namespace());
    String apiVersion = tree.path("apiVersion").asString("");
    PodGroupApi groups =
        kind.equals(PodGroupApi.KIND) ? PodGroupApi.of(apiVersion).orElse(null) : null;
    if (kind.equals(SchedulerProfile.KIND)) {
      blaming(
          document.where(), new Identity(kind, "", ""), () -> profile = SchedulerProfile.of(tree));
    } else if (groups != null) {
      gangSizes.setKnown(groups, true);
      gangSizes.put(groups, id.qualified(), PodGroupApi.sizeOf(tree));
    } else if (!KNOWN_GROUP.matcher(apiVersion).matches()) {
      passedOver.merge(kind + "." + apiVersion.replaceFirst("/.*", ""), 1, Integer::sum);
    } else if (!kind.matches("Pod|Node|Namespace|PriorityClass")
        && !Workload.KINDS.containsKey(kind)
        && !Storage.KINDS.contains(kind)
        && !NewPods.KINDS.contains(kind)) {
      passedOver.merge(kind, 1, Integer::sum);
    } else {
      blaming(
          document.where(),
          id,
          () -> add(tree.path("metadata").has("name") ? id : generated(id), document));
    }
    if (pods.size() > Limits.PODS || machines.size() > Limits.NODES) {
      throw new ManifestException(
          document.where(),
          "the input is over the limit of %s nodes or %s pods"
              .formatted(Limits.NODES, Limits.PODS));
    }
  }

  /** Objects with a {@code generateName} are all different. */
  private Identity generated(Identity id) {
    return pods.containsKey(id) || workloads.containsKey(id)
        ? new Identity(id.kind(), id.namespace(), id.name() + "-" + order)
        : id;
  }

  private void add(Identity id, Document document) {
    if (id.name().isBlank()) {
      throw new BadField("metadata.name", "is missing");
    }
    JsonNode tree = document.tree();
    order++;
    if (Storage.KINDS.contains(id.kind())) {
      storage.add(id, tree);
      return;
    }
    if (NewPods.KINDS.contains(id.kind())) {
      admission.add(id, tree);
      return;
    }
    PodGroupApi.copyAnnotationToLabel(tree);
    switch (id.kind()) {
      case "Node" -> put(Nodes.translate(id.name(), Binder.bind(tree, Node.class)));
      case "Namespace" ->
          namespaces.put(
              id.name(),
              Absent.labels(Binder.bind(tree, Namespace.class).getMetadata().getLabels()));
      case "PriorityClass" -> priorities.add(id.name(), Binder.bind(tree, PriorityClass.class));
      case "Pod" -> {
        noteRepeat(pods.remove(id), id);
        movable.remove(id.qualified());
        unmade.remove(id);
        Pod pod = Binder.bind(tree, Pod.class);
        succeeded.compute(id, (key, old) -> Succeeded.of(id, tree));
        KnownPod.of(id, pod, translator, order)
            .ifPresent(
                known -> {
                  revisions.add(known, tree);
                  add(id, known, pod.getSpec());
                });
        if (!KnownPod.isStored(pod)
            && pods.containsKey(id)
            && requireNonNull(pods.get(id)).node().isEmpty()) {
          unmade.put(id, pod);
        }
      }
      default -> {
        Storage.readOldClassAnnotations(tree);
        HasMetadata object = Binder.bind(tree, requireNonNull(Workload.KINDS.get(id.kind())));
        Update update = KnownPod.isStored(object) ? null : Update.of(id, tree);
        if (update == null) {
          revisions.addStored(id, tree);
        }
        Located earlier = workloads.remove(id);
        // To give a dump's workload again as a manifest is the usual way to ask about a change.
        noteRepeat(
            earlier != null && earlier.update == null && update != null ? null : earlier, id);
        Workload.of(id, object)
            .ifPresent(
                workload ->
                    workloads.put(id, new Located(workload, document.where(), order, update)));
      }
    }
  }

  private void add(Identity id, KnownPod pod, PodSpec spec) {
    pods.put(id, pod);
    Identity owner = pod.owner();
    if (owner == null || pod.node().isEmpty()) {
      return;
    }
    if (owner.kind().equals("DaemonSet")) {
      daemonsOfPods.computeIfAbsent(
          owner,
          unused ->
              new Daemon(pod.withConstraints(spec, translator).orElse(pod.request()), pod.node()));
    } else if (forMoving
        && !owner.kind().matches("Node|Job")
        && !pod.isTerminating()
        && pod.facts().mounts().isEmpty()
        && PodFacts.of(id, spec, true, true).caveats().isEmpty()) {
      pod.withConstraints(spec, translator)
          .ifPresent(request -> movable.put(request.name(), request));
    }
  }

  static void blaming(String where, Identity id, Runnable translation) {
    try {
      translation.run();
    } catch (BadField | IllegalArgumentException | JacksonException e) {
      throw new ManifestException(where + ", " + id, String.valueOf(e.getMessage()));
    }
  }
}
