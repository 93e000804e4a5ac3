package dev.stowage.store.internal;

import dev.stowage.core.Subscription;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A subscription that is told only of what is durable, and of nothing once it is closed. */
final class DeferredSubscription implements Subscription, Executor {
  private final Commits commits;
  private @Nullable Subscription inMemory;
  private boolean closed;

  DeferredSubscription(Commits commits) {
    this.commits = commits;
  }

  Subscription over(Subscription inMemory) {
    this.inMemory = inMemory;
    return this;
  }

  @Override
  public void execute(Runnable call) {
    // A subscriber that cannot take what it is given as it subscribes has no subscription.
    boolean isFirst = inMemory == null;
    commits.afterCommit(
        () -> {
          try {
            if (!closed) {
              call.run();
            }
          } catch (RuntimeException | Error failure) {
            if (isFirst) {
              close();
            }
            throw failure;
          }
        });
  }

  @Override
  public void close() {
    // Subscribers are called under this lock. A store that has ended can still be let go of.
    synchronized (commits) {
      closed = true;
      Optional.ofNullable(inMemory).ifPresent(Subscription::close);
    }
  }
}
