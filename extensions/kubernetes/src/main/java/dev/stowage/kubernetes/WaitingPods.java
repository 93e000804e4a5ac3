package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Request;
import dev.stowage.core.Requirement;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.live.ClusterDump;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.translate.Nodes;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import dev.stowage.kubernetes.internal.translate.Unmodelled;
import dev.stowage.kubernetes.internal.volumes.VolumeJudge;
import dev.stowage.kubernetes.internal.volumes.VolumeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Gives each waiting pod the requirements and the caveats that depend on the rest of the input. */
final class WaitingPods {
  private static final String OWN_SCHEDULER = "stowage";

  private static final int NOMINEES_SHOWN = 3;

  private final Inventory in;
  private final VolumeState volumes;
  private final Function<Set<String>, VolumeState> volumesWithout;
  private Map.Entry<Set<String>, VolumeState> lastWithout;
  private final boolean ownSchedulerRuns;
  private final Set<String> unboundClaims = new HashSet<>();
  private final List<KnownPod> nominees;

  final Map<String, List<Caveat>> caveats = new HashMap<>();
  final Map<String, String> conditions = new HashMap<>();
  final Map<String, List<Mount>> mounts = new HashMap<>();

  WaitingPods(Inventory in, Function<Set<String>, VolumeState> volumesWithout) {
    this.in = in;
    this.volumesWithout = volumesWithout;
    volumes = volumesWithout.apply(Set.of());
    lastWithout = Map.entry(Set.of(), volumes);
    ownSchedulerRuns =
        in.pods.values().stream()
            .anyMatch(
                pod -> !pod.node().isEmpty() && pod.facts().scheduler().equals(OWN_SCHEDULER));
    nominees =
        in.pods.values().stream()
            .filter(pod -> in.machines.containsKey(pod.facts().seen().nominated()))
            .toList();
  }

  /** With the bound pods that will have gone before it. */
  Request requestOf(KnownPod pod, Set<String> gone) {
    String name = pod.request().name();
    PodFacts facts = pod.facts();
    List<Caveat> own = new ArrayList<>(facts.caveats());
    List<Requirement> requirements = new ArrayList<>(facts.obstacles());
    if (requirements.isEmpty() && !facts.mounts().isEmpty()) {
      VolumeJudge.Judgement judgement =
          new VolumeJudge(gone.isEmpty() ? volumes : without(gone)).judge(facts.mounts());
      requirements.addAll(judgement.requirements());
      own.addAll(judgement.caveats());
      mounts.put(name, facts.mounts());
      volumes
          .unboundAmong(facts.mounts())
          .filter(claim -> !unboundClaims.add(claim))
          .map(WaitingPods::sharing)
          .forEach(own::add);
    }
    own.addAll(ofScheduler(facts));
    nominees.stream()
        .filter(other -> mayTakeTheRoomOf(pod, other))
        .limit(NOMINEES_SHOWN)
        .map(
            other ->
                new Caveat(
                    Unmodelled.NOMINATION,
                    "room is kept for "
                        + other.request().name()
                        + " on "
                        + other.facts().seen().nominated()
                        + ", for which it is nominated"))
        .forEach(own::add);
    in.gaps.stream().filter(gap -> bearsOn(gap, pod)).map(WaitingPods::notListed).forEach(own::add);
    if (!facts.seen().condition().isEmpty()) {
      conditions.put(name, facts.seen().condition());
    }
    if (!own.isEmpty()) {
      caveats.put(name, List.copyOf(own));
    }
    return requirements.isEmpty()
        ? pod.request()
        : pod.request().toBuilder().requirements(requirements).build();
  }

  /** The new pods of a Deployment come in a row, and ask for the same. */
  private VolumeState without(Set<String> gone) {
    if (!gone.equals(lastWithout.getKey())) {
      lastWithout = Map.entry(gone, volumesWithout.apply(gone));
    }
    return lastWithout.getValue();
  }

  private boolean mayTakeTheRoomOf(KnownPod pod, KnownPod nominee) {
    return !nominee.request().name().equals(pod.request().name())
        && pod.facts().obstacles().isEmpty()
        && in.priorities.of(nominee.priority()) >= in.priorities.of(pod.priority())
        && pod.request()
            .machineSelector()
            .matches(
                Nodes.labelsOf(
                    requireNonNull(in.machines.get(nominee.facts().seen().nominated()))));
  }

  private static Caveat sharing(String claim) {
    return new Caveat(
        "volume-not-made",
        "it shares the claim "
            + claim
            + " with another waiting pod, and the nodes that will reach its volume are not known yet");
  }

  private List<Caveat> ofScheduler(PodFacts facts) {
    String scheduler = facts.namesAnotherScheduler() ? facts.scheduler() : SchedulerProfile.DEFAULT;
    if (scheduler.equals(in.profile.name())) {
      return in.profile.caveats();
    }
    return ownSchedulerRuns && scheduler.equals(OWN_SCHEDULER)
        ? List.of()
        : List.of(
            new Caveat(
                "scheduler-name",
                "it waits for the scheduler "
                    + scheduler
                    + ", which may not exist or may have other rules"));
  }

  private boolean bearsOn(ClusterDump.Gap gap, KnownPod pod) {
    Map<String, String> labels = pod.request().labels();
    boolean unseen = !gap.listedIn().equals(labels.get(Keys.NAMESPACE));
    return switch (gap.resource().kind()) {
      case "Node", "Pod" -> true;
      case "Deployment", "StatefulSet", "DaemonSet" -> false;
      case "Namespace" -> !in.translator.namespaceKeys().isEmpty();
      case "LimitRange", "ResourceQuota" -> unseen && pod.facts().isYetToBeMade();
      case "PriorityClass" -> pod.facts().isYetToBeMade() && !pod.priority().className().isEmpty();
      case "RuntimeClass" ->
          pod.facts().caveats().stream().anyMatch(each -> each.code().equals("runtime-class"));
      case PodGroupApi.KIND -> unseen && in.gangSizes.isUnknown(labels);
      case "PersistentVolumeClaim" -> unseen && pod.facts().hasClaims();
      default -> !pod.facts().mounts().isEmpty();
    };
  }

  private static Caveat notListed(ClusterDump.Gap gap) {
    return new Caveat(
        "not-listed",
        "you may not list "
            + gap.resource()
            + (gap.listedIn().isEmpty() ? "" : " outside the namespace " + gap.listedIn()));
  }
}
