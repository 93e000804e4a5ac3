package dev.stowage.planner.internal.model;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the domains that lack the amounts for some items, with all that could be bought there. */
final class DomainRoom {
  /** For each dimension its room, and then for each kind how many of its items fit. */
  private final double[] sums;

  private DomainRoom(int size) {
    sums = new double[size];
  }

  static Set<Integer> tooSmall(Problem problem, Domains domains, List<Kind> kinds) {
    int dimensions = kinds.get(0).size.length;
    double[] needed = new double[dimensions + kinds.size()];
    for (int k = 0; k < kinds.size(); k++) {
      Kind kind = kinds.get(k);
      needed[dimensions + k] = kind.items.size();
      for (int d = 0; d < dimensions; d++) {
        needed[d] += (1 - 1e-12) * (double) kind.size[d] * kind.items.size();
      }
    }
    Map<Integer, DomainRoom> rooms = new HashMap<>();
    for (Bin bin : problem.bins) {
      rooms
          .computeIfAbsent(domains.of(bin), domain -> new DomainRoom(needed.length))
          .add(problem, bin.type, bin.isNew() ? (double) bin.type.most() : 1, kinds);
    }
    return Maps.filterValues(
            rooms,
            room -> IntStream.range(0, needed.length).anyMatch(i -> room.sums[i] < needed[i]))
        .keySet();
  }

  private void add(Problem problem, BinClass type, double bins, List<Kind> kinds) {
    boolean takesAny = false;
    for (int k = 0; k < kinds.size(); k++) {
      if (problem.couldTake(type, kinds.get(k))) {
        takesAny = true;
        sums[type.room.length + k] += bins * copies(kinds.get(k), type.room);
      }
    }
    for (int d = 0; takesAny && d < type.room.length; d++) {
      sums[d] += bins * (double) type.room[d];
    }
  }

  private static int copies(Kind kind, long[] room) {
    long copies = kind.items.size();
    for (int d = 0; d < room.length; d++) {
      copies = kind.size[d] == 0 ? copies : Math.min(copies, room[d] / kind.size[d]);
    }
    return (int) copies;
  }
}
