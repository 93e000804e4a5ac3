package dev.stowage.kubernetes;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Pods;
import dev.stowage.kubernetes.internal.translate.Unmodelled;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes the pods that workloads lack, as their controllers would. */
final class Expander {

  private final Pods translator;
  private final Collection<Machine> machines;
  private final Set<String> names = new HashSet<>();
  private final Map<Identity, List<KnownPod>> byOwner = new HashMap<>();
  private final Map<Identity, Daemon> daemons = new LinkedHashMap<>();

  Expander(
      Pods translator,
      Collection<Machine> machines,
      Collection<KnownPod> pods,
      Map<Identity, Daemon> daemonsOfPods) {
    daemons.putAll(daemonsOfPods);
    this.translator = translator;
    this.machines = machines;
    for (KnownPod pod : pods) {
      names.add(pod.request().name());
      if (pod.owner() != null) {
        byOwner.computeIfAbsent(pod.owner(), unused -> new ArrayList<>()).add(pod);
      }
    }
  }

  /** Each DaemonSet that has been expanded, or is known only by its pods. */
  List<Daemon> daemons() {
    return List.copyOf(daemons.values());
  }

  /** The pods in the input that count towards what a workload wants. */
  List<KnownPod> podsOf(Workload workload) {
    // These two replace a pod only once it is gone.
    boolean waits = workload.id().kind().matches("StatefulSet|DaemonSet");
    return byOwner.getOrDefault(workload.id(), List.of()).stream()
        .filter(pod -> waits || !pod.isTerminating())
        .toList();
  }

  List<KnownPod> expand(Workload workload, int order) {
    PodSpec spec =
        BadField.required(workload.templatePath() + ".spec", workload.template().getSpec());
    List<KnownPod> existing = podsOf(workload);
    Identity id = workload.id();
    Map<String, String> labels = labels(workload, existing);
    Function<Map<String, String>, Request> translate =
        podLabels ->
            BadField.in(
                workload.templatePath() + ".spec",
                () -> translator.translate(id.qualified(), podLabels, spec, null));
    Request shape = translate.apply(labels);
    Request onceBound = translator.translate(id.qualified(), labels, spec, new PodStatus());
    if ((long) names.size() + workload.wanted() - existing.size() > Limits.PODS) {
      throw new BadField("spec", "takes the input over the limit of " + Limits.PODS + " pods");
    }

    List<Request> requests = new ArrayList<>();
    if (id.kind().equals("DaemonSet")) {
      Daemon daemon = Daemon.ofTemplate(shape, Absent.isTrue(spec.getHostNetwork()));
      daemons.put(id, daemon);
      requests.addAll(podsFor(daemon, existing));
    }
    for (long index = workload.firstIndex();
        requests.size() + existing.size() < workload.wanted();
        index++) {
      String name = id.qualified() + "-" + index;
      if (!names.add(name)) {
        continue;
      }
      if (id.kind().equals("StatefulSet")) {
        labels.put("statefulset.kubernetes.io/pod-name", id.name() + "-" + index);
        labels.put("apps.kubernetes.io/pod-index", Long.toString(index));
        shape = translate.apply(labels);
      }
      requests.add(shape.named(name));
    }
    List<String> unmodelled =
        Stream.concat(workload.notes().stream(), Unmodelled.in(spec, false).stream())
            .distinct()
            .toList();
    KnownPod.Priority priority = KnownPod.Priority.of(spec);
    return requests.stream()
        .map(request -> new KnownPod(request, onceBound, "", id, priority, order, unmodelled))
        .toList();
  }

  /** With the labels that controllers add, which {@code matchLabelKeys} often names. */
  private static Map<String, String> labels(Workload workload, List<KnownPod> existing) {
    ObjectMeta metadata = workload.template().getMetadata();
    Identity id = workload.id();
    Map<String, String> labels = id.podLabels(metadata == null ? null : metadata.getLabels(), id);
    if (id.kind().endsWith("Job")) {
      labels.putIfAbsent("job-name", id.name());
      labels.putIfAbsent("batch.kubernetes.io/job-name", id.name());
    } else if (!id.kind().equals("ReplicaSet")) {
      String key = id.kind().equals("Deployment") ? Keys.TEMPLATE_HASH : "controller-revision-hash";
      labels.put(
          key,
          existing.isEmpty()
              ? id.name()
              : existing.get(0).request().labels().getOrDefault(key, id.name()));
    }
    return labels;
  }

  /** One for each node that suits it and has none, whether or not there is room. */
  private List<Request> podsFor(Daemon daemon, List<KnownPod> existing) {
    Request shape = daemon.request();

    Set<String> served = new HashSet<>();
    for (KnownPod pod : existing) {
      served.addAll(
          pod.node().isEmpty()
              ? pod.request()
                  .machineSelector()
                  .requiredValues()
                  .getOrDefault(MachineView.ID_KEY, Set.of())
              : Set.of(pod.node()));
    }
    List<Request> pods = new ArrayList<>();
    for (Machine machine : machines) {
      if (!served.contains(machine.id()) && daemon.suits(machine)) {
        String name = shape.name() + "-" + machine.id();
        while (!names.add(name)) {
          name += "-";
        }
        pods.add(
            shape.toBuilder()
                .require(Selector.is(MachineView.ID_KEY, machine.id()))
                .build()
                .named(name));
      }
    }
    return pods;
  }
}
