package dev.stowage.core.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Change;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells listeners of commits in order, even of those that a listener makes while being told. */
final class Listeners {
  private final List<Consumer<List<Change>>> listeners = new CopyOnWriteArrayList<>();
  private final Queue<List<Change>> untold = new ArrayDeque<>();
  private final Consumer<Throwable> onFailure;
  private boolean telling;

  Listeners(Consumer<Throwable> onFailure) {
    this.onFailure = onFailure;
  }

  void add(Consumer<List<Change>> listener) {
    listeners.add(requireNonNull(listener, "listener"));
  }

  void remove(Consumer<List<Change>> listener) {
    listeners.remove(listener);
  }

  boolean isEmpty() {
    return listeners.isEmpty();
  }

  void publish(List<Change> changes) {
    if (changes.isEmpty()) {
      return;
    }
    untold.add(changes);
    if (telling) {
      return;
    }
    telling = true;
    try {
      while (!untold.isEmpty()) {
        tellAll(untold.remove());
      }
    } finally {
      telling = false;
    }
  }

  private void tellAll(List<Change> changes) {
    for (Consumer<List<Change>> listener : listeners) {
      try {
        listener.accept(changes);
      } catch (Throwable failure) {
        report(failure);
      }
    }
  }

  /** The commit stands, so not even a broken handler may make it look failed. */
  private void report(Throwable failure) {
    try {
      onFailure.accept(failure);
    } catch (RuntimeException ofHandler) {
      toThread(ofHandler);
    }
  }

  static void toThread(Throwable failure) {
    Thread.currentThread()
        .getUncaughtExceptionHandler()
        .uncaughtException(Thread.currentThread(), failure);
  }
}
