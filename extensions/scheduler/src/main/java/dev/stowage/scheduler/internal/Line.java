package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One leaf's groups of waiting jobs, in the order of their turns. */
final class Line {
  private final Set<Group> groups = new LinkedHashSet<>();

  /** Those worth trying now. */
  private final NavigableSet<Group> ready = new TreeSet<>(Ranked.ORDER);

  /** Those for which room may be made, by a hold or by preemption. */
  private final NavigableSet<Group> contenders = new TreeSet<>(Ranked.ORDER);

  // Asked of every leaf for each decision, so not looked up each time.
  private @Nullable Group firstReady;

  private @Nullable Map<Job, Integer> positions;

  /** All of them, in no order. Kept by {@link WaitingRoom}. */
  Set<Group> groups() {
    return groups;
  }

  /** Each job's place, from 1. Kept until the order changes, as a host may ask about them all. */
  Map<Job, Integer> positions() {
    if (positions == null) {
      Map<Job, Integer> numbered = new HashMap<>();
      groups.stream()
          .flatMap(group -> group.lanes.stream())
          .flatMap(lane -> lane.jobs.stream())
          .sorted(
              (a, b) ->
                  Ranked.compare(a, requireNonNull(a.lane).share, b, requireNonNull(b.lane).share))
          .forEachOrdered(job -> numbered.put(job, numbered.size() + 1));
      positions = numbered;
    }
    return positions;
  }

  void orderChanged() {
    positions = null;
  }

  @Nullable Group firstReady() {
    return firstReady;
  }

  /** The first that passes a test, among those that rank after a group if one is given. */
  @Nullable Group firstContender(@Nullable Group after, Predicate<Group> test) {
    if (!contenders.isEmpty()) {
      for (Group group : after == null ? contenders : contenders.tailSet(after, false)) {
        if (test.test(group)) {
          return group;
        }
      }
    }
    return null;
  }

  /** Files a group by its present state. */
  void file(Group group) {
    set(
        group,
        group.shape.state == Shape.State.OPEN && group.parkedOn == null,
        group.shape.contends());
  }

  /** Takes a group out, so that its rank may change. */
  void unfile(Group group) {
    set(group, false, false);
  }

  private void set(Group group, boolean isReady, boolean contends) {
    if (group.ready != isReady) {
      group.ready = isReady;
      toggle(ready, group, isReady);
      firstReady = ready.isEmpty() ? null : ready.first();
    }
    if (group.contends != contends) {
      group.contends = contends;
      toggle(contenders, group, contends);
    }
  }

  private static void toggle(Set<Group> groups, Group group, boolean member) {
    if (member) {
      groups.add(group);
    } else {
      groups.remove(group);
    }
  }
}
