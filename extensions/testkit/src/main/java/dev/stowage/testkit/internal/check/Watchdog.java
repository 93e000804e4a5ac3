package dev.stowage.testkit.internal.check;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.stowage.testkit.Rule;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Runs a policy on a thread of its own, which is left behind if the policy hangs. */
final class Watchdog {
  interface Task<T> {
    T run() throws Breach;
  }

  private final Duration limit;

  Watchdog(Duration limit) {
    this.limit = limit;
  }

  <T> T run(Task<T> task, Supplier<List<Answer>> answersSoFar) throws Breach {
    FutureTask<T> future = new FutureTask<>(task::run);
    Thread worker = new Thread(future, "stowage-verify");
    worker.setDaemon(true);
    worker.start();
    try {
      return future.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      String what =
          "no answer within "
              + limit.toMillis() / 1000.0
              + " s"
              + Frames.where(worker.getStackTrace());
      Breach hang = new Breach(Rule.FINISHES, answersSoFar.get(), what, null);
      future.cancel(true);
      throw hang;
    } catch (InterruptedException e) {
      future.cancel(true);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while verifying", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof OutOfMemoryError) {
        throw new Breach(
            Rule.FINISHES,
            answersSoFar.get(),
            "ran out of memory" + Frames.where(cause.getStackTrace()),
            cause);
      }
      Throwables.throwIfInstanceOf(cause, Breach.class);
      throw cause instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(cause);
    }
  }
}
