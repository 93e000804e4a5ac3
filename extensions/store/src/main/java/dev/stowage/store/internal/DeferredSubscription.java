package dev.stowage.store.internal;

import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Snapshot;
import dev.stowage.core.Subscription;
import java.util.List;
import java.util.function.Consumer;

/** A subscription that is given its snapshot and its changes only once they are durable. */
final class DeferredSubscription implements Subscription {
  private final Commits commits;
  private final Subscription inMemory;
  private boolean closed;

  DeferredSubscription(
      Cluster cluster,
      Commits commits,
      Consumer<Snapshot> onSnapshot,
      Consumer<List<Change>> onChanges) {
    this.commits = commits;
    inMemory =
        cluster.subscribe(
            snapshot -> defer(() -> start(onSnapshot, snapshot)),
            changes -> defer(() -> onChanges.accept(changes)));
  }

  private void defer(Runnable call) {
    commits.afterCommit(
        () -> {
          if (!closed) {
            call.run();
          }
        });
  }

  private void start(Consumer<Snapshot> onSnapshot, Snapshot snapshot) {
    try {
      onSnapshot.accept(snapshot);
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void close() {
    // Subscribers are called under this lock. A store that has ended can still be let go of.
    synchronized (commits) {
      closed = true;
      inMemory.close();
    }
  }
}
