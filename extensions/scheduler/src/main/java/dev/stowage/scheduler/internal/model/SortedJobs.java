package dev.stowage.scheduler.internal.model;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/**
 * A sorted set for jobs, which mostly come and go at its ends. There it makes one or two
 * comparisons where a tree makes twenty, each of which fetches a job from memory. It is a list of
 * short lists.
 */
public final class SortedJobs<T> implements Iterable<T> {
  private static final int LONGEST = 32;

  private final Comparator<T> order;
  private final List<List<T>> chunks = new ArrayList<>(1);

  /** No two items may be equal in the order. */
  public SortedJobs(Comparator<T> order) {
    this.order = order;
  }

  public boolean isEmpty() {
    return chunks.isEmpty();
  }

  public int size() {
    return chunks.stream().mapToInt(List::size).sum();
  }

  public T first() {
    return chunks.get(0).get(0);
  }

  public void add(T item) {
    if (isEmpty()) {
      chunks.add(Lists.newArrayList(List.of(item)));
      return;
    }
    int at = chunkOf(item);
    List<T> chunk = chunks.get(at);
    chunk.add(~search(chunk, item), item);
    if (chunk.size() == LONGEST) {
      List<T> upper = chunk.subList(LONGEST / 2, LONGEST);
      chunks.add(at + 1, new ArrayList<>(upper));
      upper.clear();
    }
  }

  /** Does nothing if it is not there. */
  public void remove(T item) {
    int at = isEmpty() ? -1 : chunkOf(item);
    int index = at < 0 ? -1 : search(chunks.get(at), item);
    if (index >= 0 && chunks.get(at).size() == 1) {
      chunks.remove(at);
    } else if (index >= 0) {
      chunks.get(at).remove(index);
    }
  }

  /** The last that does not begin after the item, or else the first. */
  private int chunkOf(T item) {
    int last = chunks.size() - 1;
    if (last == 0 || order.compare(item, first()) <= 0) {
      return 0;
    }
    if (order.compare(item, chunks.get(last).get(0)) >= 0) {
      return last;
    }
    int found =
        Collections.binarySearch(Lists.transform(chunks, chunk -> chunk.get(0)), item, order);
    return found >= 0 ? found : ~found - 1;
  }

  /** As {@link Collections#binarySearch}, but it tries the ends first. */
  private int search(List<T> chunk, T item) {
    int side = order.compare(item, chunk.get(0));
    if (side <= 0) {
      return side == 0 ? 0 : ~0;
    }
    return order.compare(item, chunk.get(chunk.size() - 1)) > 0
        ? ~chunk.size()
        : Collections.binarySearch(chunk, item, order);
  }

  @Override
  public Iterator<T> iterator() {
    return Iterables.concat(chunks).iterator();
  }
}
