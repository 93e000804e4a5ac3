package dev.stowage.federation;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CheckReturnValue;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives work a home among several cells, each with a scheduler of its own, and holds one tree of
 * queues over them all.
 *
 * <p>Its host drives it: call {@link #route}, and again by {@link #nextWake} and after a reply. It
 * starts no threads. Thread-safe.
 */
public final class Router {
  private final Routes routes;
  private final Consumer<Routing> listener;

  private Router(Builder builder) {
    routes =
        new Routes(
            builder.books, builder.rule, new Times(builder.poll, builder.timeout, builder.lease));
    listener = builder.listener;
  }

  /**
   * Starts to build a router.
   *
   * @param books a scheduler with no machines. It gives the router its clock and its queues, and
   *     keeps its choices; take it from a store to have those outlive a restart
   */
  public static Builder builder(Scheduler books) {
    return new Builder(books);
  }

  /**
   * Adds a cell, or gives a known one another way in and another weight. Join each again after a
   * restart, or it is taken to have failed.
   *
   * @param weight its share beside the others in a {@link CellRule}; with 0 it gets no work
   */
  public void join(String id, Cell cell, double weight) {
    checkArgument(!id.isBlank(), "a cell's id is blank");
    checkArgument(
        weight >= 0 && weight <= 1e9, "%s: a weight must be from 0 to 1e9, not %s", id, weight);
    change(() -> routes.join(id, requireNonNull(cell, "cell"), weight));
  }

  /**
   * Begins or ends the draining of a cell. It then gets no work, and what waits there goes
   * elsewhere. What runs stays.
   */
  public void drain(String id, boolean draining) {
    change(() -> routes.drain(id, draining));
  }

  /**
   * Forgets a cell, and sends its work elsewhere at once. Call it only for one that is empty, or is
   * known to have stopped for good. If its id joins again, it must be with an empty store.
   *
   * @throws IllegalStateException if it is active and has work
   */
  public void remove(String id) {
    change(() -> routes.remove(id));
  }

  /** Says that a cell has news, so that it is asked before its time. */
  public void poll(String id) {
    synchronized (routes) {
      routes.cells.get(id).hasNews = true;
    }
  }

  /** The cells, by their ids. */
  public List<CellStatus> cells() {
    synchronized (routes) {
      return routes.cells.all().stream().map(CellState::copy).toList();
    }
  }

  /** Submits one piece of work, as {@link #submit(List)} does. */
  @CheckReturnValue
  public Optional<Rejection> submit(Work work) {
    return submit(List.of(work));
  }

  /**
   * Takes all of the work or none. The same work again changes nothing until it has ended. A
   * rejection's code is {@code unknown-queue}, {@code name-in-use}, {@code queue-full}, {@code
   * gang-full}, {@code gang-mismatch}, {@code overflow}, or {@code unsupported} for a deadline, a
   * window or revocable work.
   */
  @CheckReturnValue
  public Optional<Rejection> submit(List<Work> work) {
    synchronized (routes) {
      Optional<Rejection> rejection = routes.submissions.check(work);
      if (rejection.isEmpty()) {
        change(() -> routes.submissions.take(work));
      }
      return rejection;
    }
  }

  /**
   * Withdraws work, and the rest of its gang. It has ended once its cell says so, or has failed.
   *
   * @return false if no such work waits or runs
   */
  @CanIgnoreReturnValue
  public boolean cancel(String name) {
    synchronized (routes) {
      Job job = routes.jobs.named(name);
      if (job != null) {
        change(() -> routes.cancel(job));
      }
      return job != null;
    }
  }

  /** Where work that has not ended stands. */
  public Optional<Routing> status(String name) {
    synchronized (routes) {
      return Optional.ofNullable(routes.jobs.named(name)).map(job -> routes.statusOf(job, name));
    }
  }

  /**
   * Replaces the queues.
   *
   * @throws IllegalArgumentException if the tree is invalid, or lacks a leaf that has work; nothing
   *     then changes
   */
  public void reconfigure(List<QueueSpec> queues) {
    change(() -> routes.reconfigure(queues));
  }

  /** Makes the choices that are due, sends the orders that are due, and tells the listener. */
  public void route() {
    List<Runnable> sends = new ArrayList<>();
    // Nothing is sent until the choices behind it are durable.
    change(() -> routes.route((cell, link, orders) -> sends.add(() -> send(cell, link, orders))));
    sends.forEach(Runnable::run);
    for (Routing news = nextNews(); news != null; news = nextNews()) {
      listener.accept(news);
    }
  }

  private void send(CellState cell, Cell link, CellOrders orders) {
    try {
      link.send(orders, routes.inboxOf(cell));
    } catch (RuntimeException lost) {
      synchronized (routes) {
        cell.problem = String.valueOf(lost);
      }
    }
  }

  private @Nullable Routing nextNews() {
    synchronized (routes) {
      return routes.jobs.untold.poll();
    }
  }

  /** When {@link #route} next has something to do, if nothing else happens before. */
  public Optional<Instant> nextWake() {
    synchronized (routes) {
      return routes.nextWake();
    }
  }

  private void change(Runnable call) {
    synchronized (routes) {
      routes.control.inOneCommit(call);
    }
  }

  /** Builds a {@link Router}. A bad argument throws {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Scheduler books;
    private CellRule rule = CellRule.locality(CellRule.load());
    private Consumer<Routing> listener = news -> {};
    private Duration poll = Duration.ofSeconds(1);
    private Duration timeout = Duration.ofSeconds(10);
    private Duration lease = Duration.ofMinutes(10);

    private Builder(Scheduler books) {
      this.books = requireNonNull(books, "books");
    }

    /** How homes are chosen; by locality and then by load unless set. */
    public Builder rule(CellRule rule) {
      this.rule = requireNonNull(rule, "rule");
      return this;
    }

    /**
     * Is told when work is sent to a cell, starts, waits again or ends. After a restart it hears
     * again of what runs, and may miss an end.
     */
    public Builder listener(Consumer<Routing> listener) {
      this.listener = requireNonNull(listener, "listener");
      return this;
    }

    /**
     * How often a cell is asked for news; every second unless set. A year or more means only when
     * {@linkplain Router#poll told}.
     */
    public Builder pollEvery(Duration time) {
      poll = positive("the time between polls", time);
      return this;
    }

    /**
     * How long an answer is waited for before the cell is silent and is asked again; 10 seconds
     * unless set.
     */
    public Builder timeout(Duration time) {
      timeout = positive("a timeout", time);
      return this;
    }

    /**
     * How long a cell runs the router's work without hearing from it; 10 minutes unless set. A
     * tenth later the router sends that work elsewhere. With a year or more a cell never stops, and
     * its work moves only once it is {@linkplain Router#remove removed}.
     */
    public Builder lease(Duration time) {
      lease = positive("a lease", time);
      return this;
    }

    private static Duration positive(String what, Duration time) {
      checkArgument(
          time.compareTo(Duration.ofMillis(1)) >= 0, "%s must be at least a millisecond", what);
      return Comparators.min(time, Times.NEVER);
    }

    /**
     * The router, with all that its books have kept. The lease must be at least twice a poll and a
     * timeout.
     */
    public Router build() {
      checkArgument(
          lease.equals(Times.NEVER) || lease.compareTo(poll.plus(timeout).multipliedBy(2)) >= 0,
          "a lease of %s is less than twice a poll and a timeout together",
          lease);
      return new Router(this);
    }
  }
}
