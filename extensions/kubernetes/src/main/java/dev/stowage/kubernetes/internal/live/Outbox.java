package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.RateLimiter;
import dev.stowage.kubernetes.internal.control.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Sends requests from a few threads: at a limited rate, the urgent first, and only while leading.
 */
final class Outbox {
  private static final int SENDERS = 16;

  /** Once writes are slow, more must be under way at once. */
  private static final int MOST_SENDERS = 64;

  private static final int MOST_NOTES = 20_000;

  /**
   * An Event costs the API server as much as a bind, so it waits for a lull, though not for ever.
   */
  private static final Duration LULL = ofMillis(250);

  private static final Duration LONGEST_WAIT_FOR_LULL = ofSeconds(30);

  /** An action that has waited longer goes back unsent, for its decision to be checked again. */
  private static final Duration FRESH = ofSeconds(1);

  enum Urgency {
    /** Binds, evictions, and the writes that ask for volumes. */
    ACTION,
    CONDITION,
    /** Events, of which the oldest are dropped if too many wait. */
    NOTE
  }

  /**
   * @param call its name in the metrics
   * @param read makes a reply of a success
   */
  record Letter(
      Urgency urgency,
      String call,
      String method,
      String path,
      Supplier<@Nullable Object> body,
      Function<JsonNode, String> read,
      Consumer<Reply> then) {}

  private record Held(Letter letter, long since) {
    boolean isStale() {
      return letter.urgency == Urgency.ACTION && System.nanoTime() - since > FRESH.toNanos();
    }
  }

  private final ApiServer api;
  private final BooleanSupplier leading;
  private final WriteTimeout timeout;
  private final Threads threads;
  private final RateLimiter rate;
  private final Metrics metrics;
  private final Map<Urgency, Deque<Held>> waiting = new EnumMap<>(Urgency.class);

  /** One permit for each letter that waits. */
  private final Semaphore letters = new Semaphore(0);

  private final List<Thread> senders = new ArrayList<>();
  private final BlockingQueue<Held> held = new LinkedBlockingQueue<>();
  private volatile long lastAction = System.nanoTime();
  private volatile long pausedUntil = System.nanoTime();
  private long doubtUntil = System.nanoTime();
  private int underWay;
  private boolean closed;

  Outbox(
      ApiServer api,
      Setup setup,
      WriteTimeout timeout,
      BooleanSupplier leading,
      Metrics metrics,
      Threads threads) {
    this.api = api;
    this.leading = leading;
    this.metrics = metrics;
    this.timeout = timeout;
    this.threads = threads;
    rate = RateLimiter.create(setup.requestsPerSecond());
    for (Urgency urgency : Urgency.values()) {
      waiting.put(urgency, new ArrayDeque<>());
    }
    senders.add(threads.start("notes", this::releaseNotes));
    startSenders(SENDERS);
  }

  private synchronized void startSenders(int count) {
    while (!closed && senders.size() <= count) {
      senders.add(threads.start("send-" + senders.size(), this::sendAll));
    }
  }

  void post(Letter letter) {
    if (letter.urgency == Urgency.NOTE) {
      held.add(new Held(letter, System.nanoTime()));
      return;
    }
    if (letter.urgency == Urgency.ACTION) {
      lastAction = System.nanoTime();
    }
    enqueue(letter);
  }

  private void releaseNotes() throws InterruptedException {
    while (true) {
      Held next = held.take();
      while (System.nanoTime() - lastAction < LULL.toNanos()
          && System.nanoTime() - next.since < LONGEST_WAIT_FOR_LULL.toNanos()) {
        Thread.sleep(LULL.toMillis());
      }
      enqueue(next.letter);
    }
  }

  private synchronized void enqueue(Letter letter) {
    Deque<Held> queue = requireNonNull(waiting.get(letter.urgency));
    queue.add(new Held(letter, System.nanoTime()));
    if (letter.urgency == Urgency.NOTE && queue.size() > MOST_NOTES) {
      queue.remove();
    } else {
      letters.release();
    }
  }

  private void sendAll() throws InterruptedException {
    boolean paid = false;
    while (true) {
      letters.acquire();
      if (!paid) {
        rate.acquire();
      }
      while (pausedUntil - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.sleep(pausedUntil - System.nanoTime());
      }
      Held next = takeMostUrgent();
      if (next == null) {
        return;
      }
      // The turn is kept for a fresh letter, or at a low rate none would ever be.
      paid = next.isStale();
      Reply reply = paid ? new Reply(Reply.Kind.BUSY, "it waited too long") : send(next.letter);
      settled(next.letter, reply);
      next.letter.then.accept(reply);
    }
  }

  private synchronized @Nullable Held takeMostUrgent() {
    if (closed || !leading.getAsBoolean()) {
      return null;
    }
    underWay++;
    return waiting.values().stream()
        .filter(queue -> !queue.isEmpty())
        .findFirst()
        .orElseThrow()
        .remove();
  }

  private synchronized void settled(Letter letter, Reply reply) {
    underWay--;
    if (letter.urgency == Urgency.ACTION && reply.kind() == Reply.Kind.UNKNOWN) {
      doubtUntil = System.nanoTime() + timeout.longest().toNanos();
    }
    if (closed) {
      notifyAll();
    }
  }

  private Reply send(Letter letter) {
    long began = System.nanoTime();
    Reply reply;
    try {
      reply =
          replyTo(
              letter,
              api.send(letter.method, letter.path, letter.body.get(), timeout.forNextWrite()));
    } catch (IOException e) {
      reply = new Reply(Reply.Kind.UNKNOWN, String.valueOf(e.getMessage()));
    }
    long took = System.nanoTime() - began;
    metrics.requested(letter.call, reply.kind(), took);
    if (timeout.writeTook(Duration.ofNanos(took))) {
      startSenders(MOST_SENDERS);
    }
    return reply;
  }

  private Reply replyTo(Letter letter, ApiServer.Response response) {
    if (response.isOk()) {
      return new Reply(Reply.Kind.DONE, letter.read.apply(response.body()));
    }
    Reply reply = Failures.replyTo(response, letter.path.matches(".*/pods/[^/]+/eviction.*"));
    if (reply.kind() == Reply.Kind.BUSY) {
      pausedUntil = System.nanoTime() + response.retryAfter().toNanos();
    }
    return reply;
  }

  /** Sends no more, and waits for what is under way. Says whether nothing can still take effect. */
  synchronized boolean close() throws InterruptedException {
    closed = true;
    try {
      while (underWay > 0) {
        wait();
      }
    } finally {
      senders.forEach(Thread::interrupt);
    }
    return doubtUntil - System.nanoTime() <= 0;
  }
}
