package dev.stowage.core.internal.ledger;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Counts containers by selector, and by the affinities that they have.
 *
 * <p>A selector is counted from the first time that it is asked about, so a cluster without such
 * constraints pays nothing. That first count visits only the containers with a label that the
 * selector requires; all of them only if it requires none, or names a key for the first time.
 */
public final class Census {
  private static final int MAX_SELECTORS = 4096;

  private record Watch(Selector selector, Tally tally) {}

  private final Supplier<Collection<Entry>> allEntries;
  private final Map<String, SetMultimap<String, Entry>> byLabel = new HashMap<>();

  /** Least recently used first. */
  private final Map<Selector, Watch> watches = new LinkedHashMap<>(16, 0.75f, true);

  private final SelectorIndex<Watch> watchIndex = new SelectorIndex<>(Watch::selector);
  private final Map<Affinity, Tally> holders = new HashMap<>();
  private final SelectorIndex<Affinity> affinityIndex = new SelectorIndex<>(Affinity::containers);

  Census(Supplier<Collection<Entry>> allEntries) {
    this.allEntries = allEntries;
  }

  /** The containers that match. */
  public Tally matching(Selector selector) {
    Watch watch = watches.get(selector);
    if (watch == null) {
      if (watches.size() == MAX_SELECTORS) {
        Iterator<Watch> eldest = watches.values().iterator();
        watchIndex.remove(eldest.next());
        eldest.remove();
      }
      watch = new Watch(selector, countAfresh(selector));
      watches.put(selector, watch);
      watchIndex.add(watch);
    }
    return watch.tally;
  }

  /** A quick test that may say yes wrongly, but never no. */
  public boolean anyAffinityTowards(Map<String, String> labels) {
    return !holders.isEmpty() && affinityIndex.mayMatch(labels);
  }

  /** The affinities that select these labels, each with the containers that have it. */
  public Map<Affinity, Tally> affinitiesTowards(Map<String, String> labels) {
    List<Affinity> found = new ArrayList<>();
    affinityIndex.forEachMatch(labels, found::add);
    // The index's order follows dry runs too, which must leave no trace.
    found.sort(Comparator.comparing(Affinity::toString));
    Map<Affinity, Tally> tallies = new LinkedHashMap<>();
    found.forEach(affinity -> tallies.put(affinity, requireNonNull(holders.get(affinity))));
    return tallies;
  }

  void book(Entry entry, int sign) {
    Request request = entry.request;
    if (!watches.isEmpty() && (!entry.simple || watchIndex.mayMatch(Map.of()))) {
      watchIndex.forEachMatch(request.labels(), watch -> watch.tally.add(entry.machine, sign));
      request.labels().keySet().forEach(key -> file(entry, key, sign));
    }
    if (!entry.simple) {
      request.affinities().forEach(affinity -> bookAffinity(affinity, entry.machine, sign));
    }
  }

  private void bookAffinity(Affinity affinity, MachineState machine, int sign) {
    Tally tally = holders.computeIfAbsent(affinity, unused -> new Tally());
    if (tally.isEmpty()) {
      affinityIndex.add(affinity);
    }
    tally.add(machine, sign);
    if (tally.isEmpty()) {
      holders.remove(affinity);
      affinityIndex.remove(affinity);
    }
  }

  private void file(Entry entry, String key, int sign) {
    SetMultimap<String, Entry> byValue = byLabel.get(key);
    String value = entry.request.labels().get(key);
    if (byValue == null || value == null) {
      return;
    }
    if (sign > 0) {
      byValue.put(value, entry);
    } else {
      byValue.remove(value, entry);
    }
  }

  private Tally countAfresh(Selector selector) {
    List<Collection<Entry>> candidates = List.of(allEntries.get());
    for (Map.Entry<String, Set<String>> required : selector.requiredValues().entrySet()) {
      SetMultimap<String, Entry> byValue = indexOf(required.getKey());
      List<Collection<Entry>> narrowed =
          required.getValue().stream().<Collection<Entry>>map(byValue::get).toList();
      if (size(narrowed) < size(candidates)) {
        candidates = narrowed;
      }
    }
    Tally tally = new Tally();
    for (Entry entry : Iterables.concat(candidates)) {
      if (entry.takesRoom() && selector.matches(entry.request.labels())) {
        tally.add(entry.machine, 1);
      }
    }
    return tally;
  }

  private SetMultimap<String, Entry> indexOf(String key) {
    SetMultimap<String, Entry> byValue = byLabel.get(key);
    if (byValue == null) {
      byValue = HashMultimap.create();
      byLabel.put(key, byValue);
      for (Entry entry : allEntries.get()) {
        if (entry.takesRoom()) {
          file(entry, key, 1);
        }
      }
    }
    return byValue;
  }

  private static int size(List<Collection<Entry>> groups) {
    return groups.stream().mapToInt(Collection::size).sum();
  }
}
