package dev.stowage.kubernetes;

import static java.util.stream.Collectors.toSet;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.admission.NewPods;
import dev.stowage.kubernetes.internal.gangs.GangSizes;
import dev.stowage.kubernetes.internal.rollout.Revisions;
import dev.stowage.kubernetes.internal.rollout.Rollout;
import dev.stowage.kubernetes.internal.rollout.Update;
import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import dev.stowage.kubernetes.internal.translate.Pods;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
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
  private final NewPods admission;
  private final Revisions revisions;
  private final Collection<Machine> machines;
  private final Set<String> names = new HashSet<>();
  private final Map<Identity, List<KnownPod>> byOwner = new HashMap<>();
  private final Map<Identity, Daemon> daemons = new LinkedHashMap<>();

  final Map<String, PodTracker.Turn> turns = new HashMap<>();

  /** The waiting pods of the input that a rollout would delete at once. */
  final Set<String> superseded = new HashSet<>();

  Expander(Inventory in) {
    daemons.putAll(in.daemonsOfPods);
    translator = in.translator;
    admission = in.admission;
    revisions = in.revisions;
    machines = in.machines.values();
    for (KnownPod pod : in.pods.values()) {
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

  List<KnownPod> expand(Inventory.Located located) {
    Workload workload = located.workload();
    Update update = located.update();
    Identity id = workload.id();
    String path = workload.templatePath() + ".spec";
    PodSpec spec = BadField.required(path, workload.template().getSpec());
    NewPods.Outcome filledIn = BadField.in(path, () -> admission.fillIn(id.namespace(), spec));
    List<KnownPod> existing = podsOf(workload);
    Request onceBound =
        BadField.in(
            path,
            () ->
                translator.translate(
                    id.qualified(), labels(workload, existing), spec, new PodStatus()));
    if ((long) names.size() + workload.wanted() - existing.size() > Limits.PODS) {
      throw new BadField("spec", "takes the input over the limit of " + Limits.PODS + " pods");
    }
    List<KnownPod> outdated =
        update == null
            ? List.of()
            : revisions.outdated(id, update.template(), onceBound, existing).stream()
                .filter(pod -> update.replaces(pod, workload.firstIndex()))
                .toList();
    Set<String> going = outdated.stream().map(pod -> pod.request().name()).collect(toSet());
    List<KnownPod> kept =
        existing.stream().filter(pod -> !going.contains(pod.request().name())).toList();
    if (id.kind().equals("StatefulSet")) {
      names.removeAll(going);
    }
    boolean keepsItsNumber = update != null && !update.givesReplicas() && !existing.isEmpty();
    List<Request> requests =
        BadField.in(
            path,
            () ->
                requestsOf(
                    workload, spec, kept, keepsItsNumber ? existing.size() : workload.wanted()));

    PodFacts facts =
        PodFacts.of(id, spec, true, filledIn.complete()).withCaveats(workload.extras().caveats());
    Function<Request, KnownPod> make =
        request -> {
          KnownPod pod =
              new KnownPod(
                  request,
                  onceBound,
                  "",
                  id,
                  KnownPod.Priority.of(spec),
                  located.order(),
                  facts.withMounts(mountsOf(request, spec, workload)));
          return workload.extras().suspended()
              ? pod.with(
                  pod.facts().withWait(PodFacts.HELD_BACK, "its " + id.kind() + " is suspended"))
              : admission.admit(pod, spec, filledIn);
        };
    for (KnownPod pod : outdated) {
      if (pod.node().isEmpty()) {
        superseded.add(pod.request().name());
        admission.release(pod);
      }
    }
    List<KnownPod> old = outdated.stream().filter(pod -> !pod.node().isEmpty()).toList();
    if (update == null || old.isEmpty()) {
      return requests.stream().map(make).toList();
    }
    // The new pods that already wait are the first steps of a rollout that is under way.
    List<Request> made =
        kept.stream().filter(pod -> pod.node().isEmpty()).map(KnownPod::request).toList();
    List<Request> fresh = Stream.concat(made.stream(), requests.stream()).toList();
    return rollOut(
        Rollout.of(update, fresh, old, kept.size() - made.size()), Set.copyOf(made), make);
  }

  /**
   * Each new pod is held to the quotas as they would be once the old ones that may go have gone.
   */
  private List<KnownPod> rollOut(
      Rollout rollout, Set<Request> made, Function<Request, KnownPod> make) {
    List<KnownPod> pods = new ArrayList<>();
    int admitted = 0;
    int released = 0;
    int index = 0;
    for (Rollout.Step step : rollout.steps()) {
      List<KnownPod> mayGo = rollout.mayGo(admitted);
      (rollout.pool().isEmpty() ? step.before() : mayGo.subList(released, mayGo.size()))
          .forEach(admission::release);
      released = mayGo.size();
      turns.put(step.pod().name(), new PodTracker.Turn(rollout, index++));
      if (made.contains(step.pod())) {
        admitted++;
        continue;
      }
      KnownPod pod = make.apply(step.pod());
      pods.add(
          GangSizes.gangOf(pod.request().labels()).isPresent()
                  && pod.facts().namesAnotherScheduler()
              ? pod.with(
                  pod.facts()
                      .withCaveat("gang", "in a rollout, its gang's members are judged one by one"))
              : pod);
      if (pod.facts().obstacles().isEmpty()) {
        admitted++;
        step.after().forEach(admission::release);
      }
    }
    if (admitted == index) {
      rollout.pool().subList(released, rollout.pool().size()).forEach(admission::release);
    }
    return pods;
  }

  /** The pods that a workload lacks beside those that it keeps. */
  private List<Request> requestsOf(
      Workload workload, PodSpec spec, List<KnownPod> kept, int wanted) {
    Identity id = workload.id();
    Map<String, String> labels = labels(workload, kept);
    Request shape = translator.translate(id.qualified(), labels, spec, null);
    if (id.kind().equals("DaemonSet")) {
      Daemon daemon = Daemon.ofTemplate(shape, Absent.isTrue(spec.getHostNetwork()));
      daemons.put(id, daemon);
      return podsFor(daemon, kept);
    }
    List<Request> requests = new ArrayList<>();
    for (long index = workload.firstIndex(); requests.size() + kept.size() < wanted; index++) {
      String name = id.qualified() + "-" + index;
      if (!names.add(name)) {
        continue;
      }
      if (id.kind().equals("StatefulSet")) {
        labels.put("statefulset.kubernetes.io/pod-name", id.name() + "-" + index);
        labels.put("apps.kubernetes.io/pod-index", Long.toString(index));
        shape = translator.translate(id.qualified(), labels, spec, null);
      }
      requests.add(shape.named(name));
    }
    return requests;
  }

  /**
   * A StatefulSet gives each pod a claim from each of its templates, in place of any volume of that
   * name.
   */
  private static List<Mount> mountsOf(Request pod, PodSpec spec, Workload workload) {
    Identity id =
        new Identity(
            "Pod", workload.id().namespace(), pod.name().substring(pod.name().indexOf('/') + 1));
    List<Mount> mounts = new ArrayList<>();
    Set<String> replaced = new HashSet<>();
    for (PersistentVolumeClaim template : workload.extras().claims()) {
      String name =
          BadField.required(
              "spec.volumeClaimTemplates.metadata.name",
              template.getMetadata() == null ? null : template.getMetadata().getName());
      replaced.add(name);
      mounts.add(
          new Mount.OfClaim(
              id.namespace() + "/" + name + "-" + id.name(),
              BadField.required("spec.volumeClaimTemplates.spec", template.getSpec())));
    }
    mounts.addAll(
        Mount.allOf(
            id,
            Absent.orEmpty(spec.getVolumes()).stream()
                .filter(volume -> !replaced.contains(volume.getName()))
                .toList()));
    return List.copyOf(mounts);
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
      String key = id.kind().equals("Deployment") ? Keys.TEMPLATE_HASH : Keys.REVISION_HASH;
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
