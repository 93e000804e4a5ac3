package dev.stowage.core.internal.ledger;

import dev.stowage.core.Container;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * One machine's entries in no order, with the stopped ones, which must go when the machine does.
 */
final class Roster {
  private final ArrayList<Entry> entries = new ArrayList<>();

  void add(Entry entry) {
    entry.position = entries.size();
    entries.add(entry);
  }

  void remove(Entry entry) {
    Entry last = entries.remove(entries.size() - 1);
    if (last != entry) {
      last.position = entry.position;
      entries.set(entry.position, last);
    }
    if (entries.isEmpty()) {
      entries.trimToSize();
    }
  }

  List<Entry> entries() {
    return Collections.unmodifiableList(entries);
  }

  void forEachTakingRoom(Consumer<Entry> action) {
    for (Entry entry : entries) {
      if (entry.takesRoom()) {
        action.accept(entry);
      }
    }
  }

  /** Oldest first. */
  List<Container> records() {
    return entries.stream()
        .<Container>map(Entry::container)
        .sorted(Comparator.comparingLong(Container::incarnation))
        .toList();
  }
}
