package dev.stowage.workloads.internal.service;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.stowage.workloads.internal.runtime.Member;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Some of a service's replicas, counted by state, with the one that would be missed least first.
 */
final class Replicas {
  private record Standing(
      Member.State state, boolean warned, long number, boolean available, boolean disrupted) {}

  private final NavigableMap<Standing, Member> leastMissed =
      new TreeMap<>(
          comparing(Standing::state)
              .thenComparing(each -> !each.warned)
              .thenComparingLong(each -> -each.number));
  private final Map<Member, Standing> standings = new HashMap<>();

  int available;

  /** How many the scheduler counts against the budget. */
  int disrupted;

  int size() {
    return standings.size();
  }

  boolean contains(Member member) {
    return standings.containsKey(member);
  }

  Member leastMissed() {
    return requireNonNull(leastMissed.firstEntry()).getValue();
  }

  Collection<Member> leastMissedFirst() {
    return leastMissed.values();
  }

  /** Adds a member, or files it anew. */
  void put(Member member) {
    remove(member);
    Standing standing =
        new Standing(
            member.state,
            member.warned,
            member.number,
            member.isAvailable(),
            member.warned || member.disrupted);
    standings.put(member, standing);
    leastMissed.put(standing, member);
    count(standing, 1);
  }

  void remove(Member member) {
    Standing standing = standings.remove(member);
    if (standing != null) {
      leastMissed.remove(standing);
      count(standing, -1);
    }
  }

  private void count(Standing standing, int sign) {
    available += standing.available ? sign : 0;
    disrupted += standing.disrupted ? sign : 0;
  }
}
