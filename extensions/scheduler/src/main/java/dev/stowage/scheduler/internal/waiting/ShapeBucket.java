package dev.stowage.scheduler.internal.waiting;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.stowage.scheduler.internal.model.ApplicationState;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.SummaryTree;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs of one shape in one leaf. If the first cannot start, none can. */
public final class ShapeBucket {
  /** More than any machine has, for work that no freed room makes ready. */
  private static final Resources UNREACHABLE = Dimension.each(each -> Long.MAX_VALUE);

  private static final SummaryTree.Summary<WaitingJob, Long> SHORTEST =
      new SummaryTree.Summary<>(0, each -> each.job.timeLimit(), Math::min);

  public final QueueNode queue;
  public final Shape shape;

  final Map<ApplicationState, ApplicationBucket> byApplication = new HashMap<>(2);
  final NavigableSet<ApplicationBucket> inOrder = new TreeSet<>(comparing(ApplicationBucket::turn));

  /** Those that declare a time limit, in their order. It is made with the first. */
  private @Nullable SummaryTree<WaitingJob> limited;

  /** That of the first application, which is asked for far more often than it changes. */
  @Nullable WaitingJob head;

  /** One bit for each {@link BucketIndex} that has yet to follow its last change. */
  int staleIn;

  /** Whether it waits under a ceiling. */
  boolean parked;

  ShapeBucket(QueueNode queue, Shape shape) {
    this.queue = queue;
    this.shape = shape;
  }

  /** Once it is empty it has left the backlog for good. */
  public boolean isEmpty() {
    return head == null;
  }

  public WaitingJob head() {
    return requireNonNull(head);
  }

  public Stream<WaitingJob> jobs() {
    return inOrder.stream().flatMap(each -> Streams.stream(each.jobs));
  }

  public int size() {
    return inOrder.stream().mapToInt(each -> each.jobs.size()).sum();
  }

  void addLimited(WaitingJob entry) {
    limited = limited == null ? new SummaryTree<>(WaitingJob.ORDER) : limited;
    limited.add(entry);
  }

  void removeLimited(WaitingJob entry) {
    requireNonNull(limited).remove(entry);
  }

  /** The least time limit of its jobs. */
  public long shortestLimit() {
    SummaryTree.Run<WaitingJob> all = limited == null ? null : limited.all();
    return all == null ? TimerQueue.NEVER : all.get(SHORTEST);
  }

  /** Its first job whose time limit is no more than this. */
  public @Nullable WaitingJob firstWithin(long longest) {
    if (head().job.timeLimit() <= longest) {
      return head;
    }
    return limited == null
        ? null
        : limited.find(
            run -> run.get(SHORTEST) <= longest, each -> each.job.timeLimit() <= longest);
  }

  public boolean isParked() {
    return parked;
  }

  /** Whether it is worth trying whatever room has been freed. */
  public boolean isUntried() {
    return !parked
        && !shape.awaitsWindow()
        && (shape.state == Shape.State.UNTRIED || shape.unwatched.contains(this));
  }

  /** Whether enough freed room on any one machine makes it worth trying. */
  boolean awaitsRoom() {
    return !parked && shape.awaitsRoom;
  }

  public Bounds bounds() {
    return boundsOf(shape.sizes);
  }

  /** The same, with how long its shortest job needs its room. */
  public Bounds timedBounds() {
    long duration = shortestLimit();
    return boundsOf(
        shape.sizes.stream()
            .map(size -> new Bounds.Size(size.amounts(), size.asked(), duration))
            .toList());
  }

  private Bounds boundsOf(List<Bounds.Size> sizes) {
    Job first = head().job;
    return new Bounds(
        sizes,
        isUntried() ? null : awaitsRoom() ? shape.largest : UNREACHABLE,
        isUntried(),
        first.timeLimit() == TimerQueue.NEVER,
        first.priority(),
        first.priority(),
        first.arrival());
  }
}
