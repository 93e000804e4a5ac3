package dev.stowage.offers;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Offers a scheduler's free room to frameworks, by the fair order of its queues. Submitted work
 * takes its turns beside them.
 *
 * <p>Its host drives it: call {@link #allocate} in place of {@link Scheduler#schedule}, and again
 * by {@link #nextWake}. It starts no threads and reads only the scheduler's clock. Thread-safe. A
 * framework may call it, but a listener of the scheduler or the cluster must not. A cluster may
 * have one.
 */
public final class Offers implements AutoCloseable {
  private final Allocator allocator;

  private Offers(Builder builder) {
    allocator = new Allocator(builder.scheduler, builder.timeout, builder.patience);
  }

  /** Starts to build offers over a scheduler. */
  public static Builder builder(Scheduler scheduler) {
    return new Builder(scheduler);
  }

  /**
   * Adds a framework, as an application of the scheduler, in place of any application with its id.
   * After a restart, register it again to have it count the tasks that still run.
   *
   * @throws IllegalArgumentException if another framework has its id, or its queue is unknown
   */
  public Registration register(Application application, Framework framework) {
    synchronized (allocator) {
      return new Answers(
          allocator, allocator.register(application, requireNonNull(framework, "framework")));
    }
  }

  /**
   * Schedules, makes and rescinds offers, and then tells the frameworks. If one throws, so does
   * this, and the next call goes on with the next.
   */
  public void allocate() {
    synchronized (allocator) {
      allocator.allocate();
    }
    for (Runnable news = nextNews(); news != null; news = nextNews()) {
      news.run();
    }
  }

  private @Nullable Runnable nextNews() {
    synchronized (allocator) {
      return allocator.book.nextNews();
    }
  }

  /** When {@link #allocate} next has something to do, if nothing else happens before. */
  public Optional<Instant> nextWake() {
    synchronized (allocator) {
      return allocator.nextWake();
    }
  }

  /** Takes back all offers. The tasks go on running, and the scheduler stays open. */
  @Override
  public void close() {
    synchronized (allocator) {
      allocator.close();
    }
  }

  /** Builds {@link Offers}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Scheduler scheduler;
    private Duration timeout = Duration.ofSeconds(30);
    private Duration patience = Duration.ofMinutes(1);

    private Builder(Scheduler scheduler) {
      this.scheduler = requireNonNull(scheduler, "scheduler");
    }

    /** How long an offer is kept with no answer; 30 seconds unless set. */
    public Builder offerTimeout(Duration time) {
      timeout = checked("an offer's timeout", time);
      return this;
    }

    /**
     * How long a framework waits for its least size before room is gathered for it; a minute unless
     * set.
     */
    public Builder gatherAfter(Duration time) {
      patience = checked("the time before gathering", time);
      return this;
    }

    private static Duration checked(String what, Duration time) {
      checkArgument(
          time.compareTo(Duration.ofMillis(1)) >= 0 && time.compareTo(FrameworkState.FOR_GOOD) < 0,
          "%s must be from a millisecond to under a year, not %s",
          what,
          time);
      return time;
    }

    /** The offers. Any that a store has kept from before a restart are released. */
    public Offers build() {
      return new Offers(this);
    }
  }
}
