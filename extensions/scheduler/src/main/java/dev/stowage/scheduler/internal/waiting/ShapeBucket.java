package dev.stowage.scheduler.internal.waiting;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Streams;
import dev.stowage.scheduler.internal.model.ApplicationState;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.queue.Bounds;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.spi.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs of one shape in one leaf. If the first cannot start, none can. */
public final class ShapeBucket {
  /** More than any machine has, for work that no freed room makes ready. */
  private static final Resources UNREACHABLE = Dimension.each(each -> Long.MAX_VALUE);

  public final QueueNode queue;
  public final Shape shape;

  final Map<ApplicationState, ApplicationBucket> byApplication = new HashMap<>(2);
  final NavigableSet<ApplicationBucket> inOrder = new TreeSet<>(comparing(ApplicationBucket::turn));

  /** Those that declare a time limit, the shortest first. */
  final NavigableSet<WaitingJob> limited =
      new TreeSet<>(
          Comparator.<WaitingJob>comparingLong(each -> each.timeLimit)
              .thenComparing(WaitingJob.ORDER));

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

  /** The job with the least time limit, if any has one. */
  public @Nullable WaitingJob shortest() {
    return limited.isEmpty() ? null : limited.first();
  }

  public boolean isParked() {
    return parked;
  }

  /** Whether it is worth trying whatever room has been freed. */
  public boolean isUntried() {
    return !parked && (shape.state == Shape.State.UNTRIED || shape.unwatched.contains(this));
  }

  /** Whether enough freed room on any one machine makes it worth trying. */
  boolean awaitsRoom() {
    return !parked && shape.awaitsRoom;
  }

  Bounds bounds() {
    WaitingJob head = head();
    WaitingJob shortest = requireNonNullElse(shortest(), head);
    return new Bounds(
        shape.sizes,
        isUntried() ? null : awaitsRoom() ? shape.largest : UNREACHABLE,
        isUntried(),
        shortest.timeLimit,
        head.turn.priority(),
        Math.min(head.arrival(), shortest.arrival()));
  }
}
