package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps jobs at the router until their ceilings allow them. All that cells have been given counts,
 * waiting or running, so a ceiling holds whatever the cells do and however little is heard of them.
 */
final class Gate {
  private final Map<String, NavigableSet<Job>> held = new LinkedHashMap<>();

  /** Those that no present cell or ceiling could take. They block nothing. */
  private final Set<Job> parked = new LinkedHashSet<>();

  private QueueShares shares;
  private QueueShares unused;
  private boolean due;

  Gate(List<QueueSpec> queues) {
    shares = QueueShares.of(queues, Resources.NONE);
    unused = shares;
  }

  /** For when the queues or the cells have changed. */
  void reset(List<QueueSpec> queues, Resources capacity, Collection<CellState> cells) {
    shares = QueueShares.of(queues, capacity);
    unused = QueueShares.of(queues, capacity);
    cells.forEach(
        cell ->
            cell.loads.forEach((queue, load) -> shares.add(queue, load.assigned, load.containers)));
    List.copyOf(parked).forEach(this::hold);
    parked.clear();
    due = true;
  }

  QueueShares shares() {
    return shares;
  }

  String leafOf(Work work) {
    return shares.leafFor(work.queue().orElse(null));
  }

  void count(Job job, int sign) {
    shares.add(job.queue, job.amounts(sign), sign * job.members().size());
    due |= sign < 0 && !held.isEmpty();
  }

  void hold(Job job) {
    held.computeIfAbsent(job.queue, unusedKey -> new TreeSet<>(Job.ORDER)).add(job);
    due = true;
  }

  void drop(Job job) {
    parked.remove(job);
    held.computeIfPresent(
        job.queue, (queue, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
    due = true;
  }

  boolean isDue() {
    return due;
  }

  String whyHeld(Job job) {
    return parked.contains(job) && fitsItsCeiling(job)
        ? "no-cell"
        : due && !parked.contains(job) ? "not-tried" : "ceiling";
  }

  /** For a job that is not counted. */
  boolean admits(Job job) {
    return shares.admits(job.queue, job.amounts(), job.members().size());
  }

  private boolean fitsItsCeiling(Job job) {
    return unused.admits(job.queue, job.amounts(), job.members().size());
  }

  /**
   * Hands jobs on in the fair order. A queue's first job waits for its ceiling, and none passes it.
   *
   * @param send gives a job to a cell, and counts it
   */
  void release(Predicate<Job> hasACell, Consumer<Job> send) {
    while (due) {
      Map<String, Resources> bids = new LinkedHashMap<>();
      for (Iterator<NavigableSet<Job>> queues = held.values().iterator(); queues.hasNext(); ) {
        NavigableSet<Job> jobs = queues.next();
        while (!jobs.isEmpty() && !(fitsItsCeiling(jobs.first()) && hasACell.test(jobs.first()))) {
          parked.add(requireNonNull(jobs.pollFirst()));
        }
        if (jobs.isEmpty()) {
          queues.remove();
        } else {
          bids.put(jobs.first().queue, jobs.first().amounts());
        }
      }
      Job next = next(bids);
      due = next != null;
      if (next != null) {
        requireNonNull(held.get(next.queue)).pollFirst();
        send.accept(next);
      }
    }
  }

  /** A job whose turn it is keeps the room under the ceiling that it waits for. */
  private @Nullable Job next(Map<String, Resources> bids) {
    while (!bids.isEmpty()) {
      Job job =
          requireNonNull(
                  held.get(bids.size() == 1 ? bids.keySet().iterator().next() : shares.next(bids)))
              .first();
      if (admits(job)) {
        return job;
      }
      String full =
          lineageOf(job.queue).stream()
              .filter(path -> !shares.admits(path, job.amounts(), job.members().size()))
              .findFirst()
              .orElseThrow();
      bids.keySet().removeIf(leaf -> isUnder(leaf, full));
    }
    return null;
  }

  /** From the top down. */
  static List<String> lineageOf(String leaf) {
    List<String> names = Splitter.on('.').splitToList(leaf);
    return IntStream.rangeClosed(1, names.size())
        .mapToObj(depth -> String.join(".", names.subList(0, depth)))
        .toList();
  }

  static boolean isUnder(String leaf, String path) {
    return leaf.equals(path) || leaf.startsWith(path + ".");
  }
}
