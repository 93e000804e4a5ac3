package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.shared.Memo;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The memos that a store has yet to take, and those that it gave back. Keys and fields are part of
 * the stored format. Without a store it keeps nothing.
 */
final class Memory {
  static final String WORKLOAD = "workload/";
  static final String COUNTERS = "counters/";
  static final String MEMBER = "member/";
  static final String RUN = "run/";
  static final String OUTCOME = "outcome/";
  static final String BOOTING = "booting/";
  static final String RELEASING = "releasing/";
  static final String RETIRING = "retiring/";

  private final boolean kept;
  private final NavigableMap<String, Memo> restored = new TreeMap<>();
  private Map<String, Supplier<Map<String, ?>>> unsaved = new LinkedHashMap<>();

  Memory(@Nullable Collection<Memo> memos) {
    kept = memos != null;
    if (memos != null) {
      memos.forEach(memo -> restored.put(memo.key(), memo));
    }
  }

  /** The fields are read when the memo is taken. */
  void note(String kind, String name, Supplier<Map<String, ?>> fields) {
    if (kept) {
      unsaved.put(kind + name, fields);
    }
  }

  void forget(String kind, String name) {
    note(kind, name, Map::of);
  }

  List<Memo> take() {
    List<Memo> taken =
        unsaved.entrySet().stream()
            .map(each -> Memo.of(each.getKey(), each.getValue().get()))
            .toList();
    unsaved = new LinkedHashMap<>();
    return taken;
  }

  /** The restored memos of a kind whose names have a prefix, by name. */
  Map<String, Memo> restored(String kind, String prefix) {
    Map<String, Memo> found = new LinkedHashMap<>();
    for (Memo memo : restored.tailMap(kind + prefix).values()) {
      if (!memo.key().startsWith(kind + prefix)) {
        break;
      }
      found.put(memo.key().substring(kind.length()), memo);
    }
    return found;
  }

  Memo restoredCounters(String workload) {
    return requireNonNull(restored.get(COUNTERS + workload), workload);
  }

  void endRestoring() {
    restored.clear();
  }
}
