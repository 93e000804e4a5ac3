package dev.stowage.scheduler.internal.waiting;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Carries word of changed buckets to the indexes of the {@link Backlog}. */
public final class BacklogChanges {
  private final List<Consumer<ShapeBucket>> watchers = new ArrayList<>();
  private boolean newlyStuck;

  /** Gives a bit that is the watcher's own. */
  int watch(Consumer<ShapeBucket> watcher) {
    watchers.add(watcher);
    return 1 << watchers.size();
  }

  void changed(ShapeBucket bucket) {
    for (int i = 0; i < watchers.size(); i++) {
      watchers.get(i).accept(bucket);
    }
  }

  void stuck() {
    newlyStuck = true;
  }

  /** Whether work has been refused or parked since the last call. */
  public boolean takeNewlyStuck() {
    boolean was = newlyStuck;
    newlyStuck = false;
    return was;
  }
}
