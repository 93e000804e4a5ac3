package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.admission.NewPods;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Pods;
import dev.stowage.kubernetes.internal.volumes.Storage;
import dev.stowage.kubernetes.internal.volumes.VolumeState;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Puts a cluster and its waiting pods together from all that has been read. */
final class Assembly {
  private static final int NAMES_SHOWN = 5;

  private final Inventory in;
  private final Consumer<String> warnings;

  Assembly(Inventory in, Consumer<String> warnings) {
    this.in = in;
    this.warnings = warnings;
  }

  Manifests finish() {
    in.admission.begin(Maps.filterKeys(in.pods, id -> !in.unmade.containsKey(id)).values());
    List<KnownPod> unjudged = new ArrayList<>();
    in.pods.forEach(
        (id, pod) -> {
          if (pod.node().isEmpty()) {
            Inventory.blaming("the input", id, () -> unjudged.add(admitted(id, pod)));
          }
        });
    Expander expander = new Expander(in);
    List<KnownPod> made = expandWorkloads(expander);
    unjudged.removeIf(pod -> expander.superseded.contains(pod.request().name()));
    unjudged.addAll(made);
    WaitingGangs gangs = new WaitingGangs(in.pods.values(), in.succeeded.values(), in.gangSizes);
    List<KnownPod> waiting = gangs.judge(unjudged);
    List<Machine> nodes = List.copyOf(in.machines.values());
    Function<Set<String>, VolumeState> states = volumeStates(nodes);
    WaitingPods judged = new WaitingPods(in, states);
    Map<String, Request> requests = new HashMap<>();
    waiting.forEach(
        pod ->
            Inventory.blaming(
                "the input",
                requireNonNullElse(pod.owner(), new Identity("Pod", "", pod.request().name())),
                () ->
                    requests.put(
                        pod.request().name(),
                        judged.requestOf(
                            pod,
                            Manifests.deletedBefore(expander.turns.get(pod.request().name()))))));
    warnOfCaveats(waiting, judged.caveats);
    warn(
        "you may not list these in the whole cluster",
        in.gaps.stream()
            .map(gap -> gap.resource().toString())
            .filter(name -> !name.startsWith("podgroups"))
            .toList());
    List<Request> pending =
        waiting.stream()
            .map(pod -> Map.entry(in.priorities.of(pod.priority()), pod))
            .sorted(
                Map.Entry.<Integer, KnownPod>comparingByKey()
                    .reversed()
                    .thenComparingInt(each -> each.getValue().order()))
            .map(
                each ->
                    withNamespaceLabels(
                        requireNonNull(requests.get(each.getValue().request().name()))))
            .toList();

    List<Manifests.Bound> bound = new ArrayList<>();
    List<String> homeless = new ArrayList<>();
    for (KnownPod pod : in.pods.values()) {
      if (in.machines.containsKey(pod.node())) {
        bound.add(
            new Manifests.Bound(
                withNamespaceLabels(in.movable.getOrDefault(pod.request().name(), pod.request())),
                pod.node()));
      } else if (!pod.node().isEmpty()) {
        homeless.add(pod.request().name());
      }
    }
    warnBriefly("pods passed over, as their nodes are not in the input", homeless);
    warnBriefly(
        "pods that ask for a few bytes of memory (m is a thousandth; Mi is a megabyte)",
        pending.stream().filter(Assembly::asksForCrumbs).map(Request::name).toList());
    warnBriefly("given more than once, so the last is used", in.repeated);
    warnBriefly("priority classes that are not in the input, taken as 0", in.priorities.unknown());
    warnBriefly(
        "no Namespace is in the input, so none has the labels that selectors ask for",
        in.namespaces.isEmpty() ? in.translator.namespaceKeys() : Set.of());
    warn(
        "other kinds passed over",
        in.passedOver.entrySet().stream()
            .map(kind -> kind.getValue() + " " + kind.getKey())
            .toList());
    Map<String, Request> onceBound =
        waiting.stream()
            .collect(Collectors.toMap(pod -> pod.request().name(), KnownPod::onceBound));
    return new Manifests(
        nodes,
        bound,
        pending,
        onceBound,
        expander.daemons().stream()
            .map(daemon -> new Daemon(withNamespaceLabels(daemon.request()), daemon.tiedTo()))
            .toList(),
        Set.copyOf(in.movable.keySet()),
        judged.caveats,
        judged.conditions,
        gangs.together,
        new PodTracker.Changes(states, judged.mounts, expander.turns),
        in.namespace(),
        in.profile.settings());
  }

  /** Gives the state of the volumes without some bound pods. */
  private Function<Set<String>, VolumeState> volumeStates(List<Machine> nodes) {
    List<KnownPod> withVolumes =
        in.pods.values().stream()
            .filter(pod -> !pod.node().isEmpty() && !pod.facts().mounts().isEmpty())
            .toList();
    Storage storage = in.storage.copy();
    return gone -> {
      VolumeState state = new VolumeState(storage, nodes);
      withVolumes.stream()
          .filter(pod -> !gone.contains(pod.request().name()))
          .forEach(pod -> state.use(pod.facts().mounts(), pod.node()));
      return state;
    };
  }

  private KnownPod admitted(Identity id, KnownPod pod) {
    Pod manifest = in.unmade.get(id);
    if (manifest == null || !in.admission.hasRules()) {
      return pod;
    }
    NewPods.Outcome outcome = in.admission.fillIn(id.namespace(), manifest.getSpec());
    return in.admission.admit(
        KnownPod.of(id, manifest, in.translator, pod.order(), outcome.complete()).orElseThrow(),
        manifest.getSpec(),
        outcome);
  }

  /** One warning for each code. */
  private void warnOfCaveats(List<KnownPod> waiting, Map<String, List<Caveat>> caveats) {
    SetMultimap<String, String> podsByCode = LinkedHashMultimap.create();
    SetMultimap<String, String> messages = LinkedHashMultimap.create();
    for (KnownPod pod : waiting) {
      for (Caveat caveat : caveats.getOrDefault(pod.request().name(), List.of())) {
        podsByCode.put(caveat.code(), pod.request().name());
        messages.put(caveat.code(), caveat.message());
      }
    }
    podsByCode
        .asMap()
        .forEach(
            (code, names) ->
                warnings.accept(
                    briefly(names) + ": not judged in full: " + briefly(messages.get(code))));
  }

  /** The workloads, with ReplicaSets in place of their Deployment only where that is absent. */
  private Collection<Inventory.Located> controllers() {
    Map<Identity, Inventory.Located> controllers = new LinkedHashMap<>();
    in.workloads.forEach(
        (id, located) -> {
          Identity owner = located.workload().id();
          if (owner.equals(id) || !in.workloads.containsKey(owner)) {
            controllers.merge(
                owner,
                located,
                (one, other) ->
                    new Inventory.Located(
                        one.workload().plus(other.workload()), one.where(), one.order(), null));
          }
        });
    return controllers.values();
  }

  private List<KnownPod> expandWorkloads(Expander expander) {
    List<KnownPod> all = new ArrayList<>();
    List<String> toppedUp = new ArrayList<>();
    List<String> unsure = new ArrayList<>();
    List<String> rolling = new ArrayList<>();
    List<String> nowhere = new ArrayList<>();
    for (Inventory.Located located : controllers()) {
      Identity id = located.workload().id();
      int before = all.size();
      Inventory.blaming(located.where(), id, () -> all.addAll(expander.expand(located)));
      List<KnownPod> made = all.subList(before, all.size());
      if (!made.isEmpty() && expander.turns.containsKey(made.get(0).request().name())) {
        rolling.add(id.toString());
      } else if (!expander.podsOf(located.workload()).isEmpty()) {
        toppedUp.add(id.toString());
        if (located.update() != null && !in.revisions.hasStored(id)) {
          unsure.add(id.toString());
        }
      } else if (made.isEmpty() && id.kind().equals("DaemonSet")) {
        nowhere.add(id.qualified());
      }
    }
    warnBriefly(
        "workloads that have pods in the input, so only the missing ones are added", toppedUp);
    warnBriefly("workloads whose template has changed, so their pods are replaced", rolling);
    warnBriefly(
        "workloads that are not in the dump themselves, so a field that was only taken out of a template is not noticed",
        unsure);
    warnBriefly("DaemonSets that no node suits", nowhere);
    return all;
  }

  private static boolean asksForCrumbs(Request pod) {
    return pod.resources().memoryBytes() > 0 && pod.resources().memoryBytes() < 1024;
  }

  private Request withNamespaceLabels(Request request) {
    Map<String, String> labels =
        Maps.filterKeys(
            in.namespaces.getOrDefault(request.labels().get(Keys.NAMESPACE), Map.of()),
            in.translator.namespaceKeys()::contains);
    return Pods.inNamespace(request, labels);
  }

  private void warn(String what, List<String> items) {
    if (!items.isEmpty()) {
      warnings.accept(what + ": " + String.join(", ", items));
    }
  }

  private void warnBriefly(String what, Collection<String> items) {
    warn(what, items.isEmpty() ? List.of() : List.of(briefly(items)));
  }

  private static String briefly(Collection<String> items) {
    String shown = items.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "));
    return items.size() <= NAMES_SHOWN
        ? shown
        : shown + " and " + (items.size() - NAMES_SHOWN) + " more";
  }
}
