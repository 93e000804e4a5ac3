package dev.stowage.core.internal.plan;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.stowage.core.Change;
import dev.stowage.core.Container;
import dev.stowage.core.internal.ledger.Entry;
import dev.stowage.core.internal.ledger.Ledger;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Bounds the records of stopped containers. It takes in a commit only once that stands, so it has
 * nothing to undo.
 */
public final class StoppedLimit {
  private final int max;
  private final Set<String> oldestFirst = new LinkedHashSet<>();

  public StoppedLimit(int max, Ledger ledger) {
    this.max = max;
    ledger.entries().stream()
        .filter(entry -> !entry.takesRoom())
        .map(Entry::container)
        .sorted(Comparator.comparingLong(Container::incarnation))
        .forEach(container -> oldestFirst.add(container.name()));
  }

  /** Has a transaction that changed anything also forget what it would leave over the limit. */
  public void enforce(Transaction transaction) {
    List<Change> changes = transaction.changes();
    if (changes.isEmpty()) {
      return;
    }
    Set<String> changed = new HashSet<>();
    Set<String> justStopped = new LinkedHashSet<>();
    follow(changes, justStopped, changed::add);
    int unchanged = oldestFirst.size() - Sets.intersection(changed, oldestFirst).size();
    Iterable<String> stopped =
        Iterables.concat(
            Iterables.filter(oldestFirst, name -> !changed.contains(name)), justStopped);
    for (String name :
        Iterables.limit(stopped, Math.max(0, unchanged + justStopped.size() - max))) {
      transaction.forget(transaction.container(name));
    }
  }

  /** Takes in the changes of a commit that stands. */
  public void committed(List<Change> changes) {
    follow(changes, oldestFirst, name -> {});
  }

  private static void follow(
      List<Change> changes, Set<String> stopped, Consumer<String> onChanged) {
    for (Change change : changes) {
      if (change instanceof Change.OfContainer container) {
        String name = container.after().or(container::before).orElseThrow().name();
        onChanged.accept(name);
        stopped.remove(name);
        if (container.after().filter(after -> !after.state().takesRoom()).isPresent()) {
          stopped.add(name);
        }
      }
    }
  }
}
