package dev.stowage.kubernetes.internal.rollout;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import dev.stowage.spi.MachineView;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The order in which a controller makes new pods and deletes old ones, if each pod that has a node
 * becomes ready.
 *
 * @param mostStuck how many new pods may find no node before no more are made
 * @param pool old pods that may go while a new one waits, in order; those of a Deployment
 * @param spare how many of those may go before any new pod is ready; each that is adds one
 */
public record Rollout(
    Identity workload,
    List<Step> steps,
    List<KnownPod> old,
    long mostStuck,
    List<KnownPod> pool,
    long spare) {
  /** A new pod, and the old ones that go before it is made and once it has a node. */
  public record Step(Request pod, List<KnownPod> before, List<KnownPod> after) {}

  /** The old pods are bound. {@code kept} is how many of the workload's pods are not replaced. */
  public static Rollout of(Update update, List<Request> fresh, List<KnownPod> old, int kept) {
    int replicas = fresh.size() + kept;
    return switch (update.workload().kind()) {
      case "Deployment" -> ofDeployment(update, fresh, inOrderOfDeletion(old), replicas);
      case "DaemonSet" -> ofDaemonSet(update, fresh, old, replicas);
      default -> ofStatefulSet(update, fresh, old);
    };
  }

  private static Rollout ofDeployment(
      Update update, List<Request> fresh, List<KnownPod> old, int replicas) {
    long surge = update.amount("maxSurge", "25%", replicas, RoundingMode.UP);
    long unavailable =
        update.is("Recreate")
            ? replicas
            : Math.max(
                surge == 0 ? 1 : 0,
                update.amount("maxUnavailable", "25%", replicas, RoundingMode.DOWN));
    List<Step> steps = new ArrayList<>();
    int gone = 0;
    for (Request pod : fresh) {
      long excess =
          update.is("Recreate") ? old.size() : old.size() + steps.size() + 1 - fresh.size() - surge;
      int goneNow = (int) Math.min(old.size(), Math.max(gone, excess));
      steps.add(new Step(pod, old.subList(gone, goneNow), List.of()));
      gone = goneNow;
    }
    long spare = old.size() - fresh.size() + unavailable;
    return new Rollout(
        update.workload(), steps, old, surge + unavailable - Math.min(0, spare), old, spare);
  }

  /** Those with the most others on their node go first, and then the newest. */
  private static List<KnownPod> inOrderOfDeletion(List<KnownPod> old) {
    Multiset<String> onNode = HashMultiset.create();
    return Lists.reverse(
        old.stream()
            .sorted(comparing(pod -> pod.facts().created()))
            .map(pod -> Map.entry(onNode.add(pod.node(), 1), pod))
            .sorted(Map.Entry.comparingByKey())
            .map(Map.Entry::getValue)
            .toList());
  }

  private static Rollout ofDaemonSet(
      Update update, List<Request> fresh, List<KnownPod> old, int replicas) {
    int surge = update.amount("maxSurge", "0", replicas, RoundingMode.UP);
    int unavailable = update.amount("maxUnavailable", "1", replicas, RoundingMode.UP);
    return paired(
        update,
        fresh,
        old,
        Math.max(1, surge > 0 ? surge : unavailable),
        surge > 0,
        KnownPod::node,
        pod ->
            Iterables.getOnlyElement(
                pod.machineSelector().requiredValues().getOrDefault(MachineView.ID_KEY, Set.of("")),
                ""));
  }

  private static Rollout ofStatefulSet(Update update, List<Request> fresh, List<KnownPod> old) {
    Set<String> names = old.stream().map(pod -> pod.request().name()).collect(toSet());
    // Missing replicas are made from the lowest up, and the rest are replaced from the highest
    // down.
    List<Request> inOrder = new ArrayList<>(fresh);
    inOrder.sort(
        comparingLong(pod -> Update.ordinalOf(pod.name()) * (names.contains(pod.name()) ? -1 : 0)));
    return paired(update, inOrder, old, 1, false, pod -> pod.request().name(), Request::name);
  }

  /**
   * Each new pod takes the place of the old one with its key. Old ones with no successor go first.
   */
  private static Rollout paired(
      Update update,
      List<Request> fresh,
      List<KnownPod> old,
      int mostStuck,
      boolean surges,
      Function<KnownPod, String> keyOfOld,
      Function<Request, String> keyOfNew) {
    ListMultimap<String, KnownPod> byKey = Multimaps.index(old, keyOfOld::apply);
    Set<String> keys = fresh.stream().map(keyOfNew).collect(toSet());
    List<Step> steps = new ArrayList<>();
    for (Request pod :
        fresh.stream()
            .sorted(comparing(each -> byKey.containsKey(keyOfNew.apply(each))))
            .toList()) {
      List<KnownPod> own = byKey.get(keyOfNew.apply(pod));
      List<KnownPod> before = new ArrayList<>(surges ? List.of() : own);
      if (steps.isEmpty()) {
        old.stream().filter(each -> !keys.contains(keyOfOld.apply(each))).forEach(before::add);
      }
      steps.add(new Step(pod, before, surges ? own : List.of()));
    }
    return new Rollout(update.workload(), steps, old, mostStuck, List.of(), 0);
  }

  /** The old pods that may have gone once so many new ones have nodes. */
  public List<KnownPod> mayGo(int placed) {
    return pool.subList(0, (int) Math.max(0, Math.min(pool.size(), spare + placed)));
  }

  /**
   * The old pods that have gone by the time that a new one, as the first of them, needs its room.
   */
  public List<KnownPod> deletedBefore(int step) {
    return pool.isEmpty() ? steps.get(step).before : mayGo(0);
  }
}
