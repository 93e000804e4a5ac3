package dev.stowage.workloads.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What listeners on any thread leave for the controllers. */
final class Inbox<T> {
  private final Deque<T> items = new ArrayDeque<>();

  synchronized void add(T item) {
    items.add(item);
  }

  synchronized boolean isEmpty() {
    return items.isEmpty();
  }

  private synchronized @Nullable T poll() {
    return items.poll();
  }

  void drain(Consumer<T> taker) {
    for (T item = poll(); item != null; item = poll()) {
      taker.accept(item);
    }
  }
}
