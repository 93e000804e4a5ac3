package dev.stowage.workloads.internal.service;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Ordering;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.internal.runtime.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the serving replicas to stop so that the rest stay spread. */
final class ScaleIn {
  private ScaleIn() {}

  /**
   * Each from the fullest domain of the first spread, then of the next; and among equals the one
   * that is missed least.
   */
  static List<Member> choose(
      int count, Collection<Member> leastMissedFirst, List<Spread> spreads, Cluster cluster) {
    Map<List<String>, Deque<Member>> byDomains = new LinkedHashMap<>();
    Multiset<String> counts = HashMultiset.create();
    for (Member member : leastMissedFirst) {
      Optional<MachineStatus> machine = cluster.machine(member.machineId());
      List<String> domains =
          spreads.stream()
              .map(Spread::topologyKey)
              .distinct()
              .map(key -> key + "=" + machine.map(each -> each.label(key)).orElse(""))
              .toList();
      byDomains.computeIfAbsent(domains, unused -> new ArrayDeque<>()).add(member);
      counts.addAll(domains);
    }
    Comparator<List<String>> byFullness =
        Ordering.<String>from(comparingInt(counts::count)).<String>lexicographical()::compare;
    List<Member> chosen = new ArrayList<>();
    while (chosen.size() < count) {
      Map.Entry<List<String>, Deque<Member>> fullest =
          Collections.max(
              byDomains.entrySet(),
              Map.Entry.<List<String>, Deque<Member>>comparingByKey(byFullness)
                  .thenComparingLong(each -> each.getValue().element().number));
      chosen.add(fullest.getValue().remove());
      fullest.getKey().forEach(counts::remove);
      if (fullest.getValue().isEmpty()) {
        byDomains.remove(fullest.getKey());
      }
    }
    return chosen;
  }
}
