package dev.stowage.federation;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What goes into all orders for a cell, until a report answers some orders that had it. */
final class Wishes {
  /** No ticket has this number. */
  static final long QUEUES = 0;

  enum Kind {
    QUEUES,
    ASSIGN,
    RECALL,
    CANCEL
  }

  private static final class Wish {
    final Kind kind;

    /** The first orders that had it. */
    long since = Long.MAX_VALUE;

    Wish(Kind kind) {
      this.kind = kind;
    }
  }

  private final Map<Long, Wish> wishes = new LinkedHashMap<>();
  private boolean anyUnsent;

  /** In place of any earlier wish for the ticket. */
  void put(long ticket, Kind kind) {
    wishes.put(ticket, new Wish(kind));
    anyUnsent = true;
  }

  void remove(long ticket) {
    wishes.remove(ticket);
  }

  void clear() {
    wishes.clear();
    anyUnsent = false;
  }

  boolean anyUnsent() {
    return anyUnsent;
  }

  /** The tickets by what is wished for them, for the orders with this number. */
  ListMultimap<Kind, Long> send(long number) {
    ListMultimap<Kind, Long> byKind = ArrayListMultimap.create();
    wishes.forEach(
        (ticket, wish) -> {
          wish.since = Math.min(wish.since, number);
          byKind.put(wish.kind, ticket);
        });
    anyUnsent = false;
    return byKind;
  }

  /**
   * Forgets those that the orders with this number had, and gives the tickets that they recalled.
   */
  List<Long> answered(long number) {
    List<Long> recalled = new ArrayList<>();
    for (Iterator<Map.Entry<Long, Wish>> all = wishes.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<Long, Wish> each = all.next();
      if (each.getValue().since <= number) {
        if (each.getValue().kind == Kind.RECALL) {
          recalled.add(each.getKey());
        }
        all.remove();
      }
    }
    return recalled;
  }
}
