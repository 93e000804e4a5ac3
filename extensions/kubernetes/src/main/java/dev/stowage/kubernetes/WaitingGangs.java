package dev.stowage.kubernetes;

import static java.util.Comparator.comparing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.kubernetes.internal.gangs.GangSizes;
import dev.stowage.kubernetes.internal.gangs.Roll;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.kubernetes.internal.translate.PodFacts;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Works out which waiting pods must start together, as the live scheduler would. */
final class WaitingGangs {
  /** For each such pod, all of them, in the order in which they are placed. */
  final Map<String, List<String>> together = new HashMap<>();

  private final GangSizes sizes;
  private final ListMultimap<String, Roll.Member> members = ArrayListMultimap.create();
  private final ListMultimap<String, Succeeded> succeeded;
  private final Map<String, Roll> rolls = new HashMap<>();

  WaitingGangs(Collection<KnownPod> inInput, Collection<Succeeded> succeeded, GangSizes sizes) {
    this.sizes = sizes;
    this.succeeded = Multimaps.index(succeeded, Succeeded::gang);
    inInput.stream()
        .filter(pod -> !pod.node().isEmpty() && !pod.isTerminating())
        .forEach(this::add);
  }

  /** Gangs mean nothing to the default scheduler. */
  private static Optional<String> nameOf(KnownPod pod) {
    return GangSizes.gangOf(pod.request().labels())
        .filter(name -> pod.facts().namesAnotherScheduler());
  }

  private void add(KnownPod pod) {
    boolean waits = pod.node().isEmpty();
    nameOf(pod)
        .ifPresent(
            gang ->
                members.put(
                    gang,
                    new Roll.Member(
                        pod.request().name(),
                        pod.request().labels(),
                        pod.facts().created(),
                        !waits,
                        waits && pod.facts().obstacles().isEmpty())));
  }

  /** The same pods, with what their gangs hold against them. */
  List<KnownPod> judge(List<KnownPod> waiting) {
    waiting.forEach(this::add);
    return waiting.stream()
        .map(
            pod ->
                nameOf(pod)
                    .filter(gang -> pod.facts().obstacles().isEmpty())
                    .map(gang -> pod.with(judge(pod, gang)))
                    .orElse(pod))
        .toList();
  }

  private Roll rollOf(String gang) {
    return new Roll(
        gang,
        members.get(gang).stream().sorted(comparing(Roll.Member::created)).toList(),
        succeeded.get(gang),
        sizes);
  }

  private PodFacts judge(KnownPod pod, String gang) {
    PodFacts facts = pod.facts();
    String name = pod.request().name();
    if (sizes.isUnknown(pod.request().labels())) {
      return facts.withCaveat(
          "gang",
          "it is judged by itself, as its PodGroup is not in the input; include podgroups in the dump");
    }
    Roll roll = rolls.computeIfAbsent(gang, this::rollOf);
    Roll.Obstacle obstacle = roll.obstacleTo(pod.request().labels());
    if (obstacle != null) {
      return facts.withWait(obstacle.code(), obstacle.message());
    }
    if (roll.follows(name)) {
      return facts.withCaveat(
          "gang",
          "it is judged by itself, but starts only after the first "
              + roll.size()
              + " of its gang");
    }
    if (roll.first().size() < 2) {
      return facts;
    }
    String leader = roll.first().iterator().next();
    together.put(name, together.computeIfAbsent(leader, unused -> List.copyOf(roll.first())));
    return facts.mounts().isEmpty()
        ? facts
        : facts.withCaveat(
            "gang",
            "its gang is judged whole without regard to the volumes that its members take from each other");
  }
}
