package dev.stowage.offers;

import java.util.ArrayList;
import java.util.List;

/**
 * What listeners have heard. It has a lock of its own, as they are called under the scheduler's.
 */
final class Inbox<T> {
  private List<T> items = new ArrayList<>();

  synchronized void add(T item) {
    items.add(item);
  }

  synchronized boolean isEmpty() {
    return items.isEmpty();
  }

  synchronized List<T> take() {
    List<T> taken = items;
    items = new ArrayList<>();
    return taken;
  }
}
