package dev.stowage.store.internal;

import static com.google.common.base.Preconditions.checkState;

import dev.stowage.scheduler.internal.records.Durable;
import dev.stowage.scheduler.internal.shared.Mailbox;
import dev.stowage.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes each outermost call one commit, and holds back what listeners are to hear until that
 * stands.
 */
final class Commits {
  /** A call whose exception, of any kind, goes to its caller. */
  interface Call<T, E extends Throwable> {
    T run() throws E;
  }

  private final Database database;
  private final Unwritten unwritten;
  private final List<Runnable> gatherers = new ArrayList<>();
  private final Mailbox<Runnable> untold = new Mailbox<>();
  private @Nullable StoreException ended;
  private int depth;

  Commits(Database database, Unwritten unwritten) {
    this.database = database;
    this.unwritten = unwritten;
  }

  /** Adds a source of records, which is asked at each commit. */
  void gather(String kind, Durable source) {
    gatherers.add(() -> source.takeChanges((key, record) -> unwritten.add(kind, key, record)));
  }

  synchronized <T, E extends Throwable> T run(Call<T, E> call) throws E {
    checkOpen();
    T result;
    depth++;
    try {
      result = call.run();
    } catch (Error halfDone) {
      end(
          new StoreException(
              StoreException.Kind.FAILED, database.name() + ": it was closed after " + halfDone));
      throw halfDone;
    } finally {
      // Also after an exception: what the call did before that stands in memory.
      if (--depth == 0 && ended == null) {
        commit();
      }
    }
    checkEnded();
    if (depth == 0) {
      tell();
    }
    return result;
  }

  synchronized void commit() {
    checkOpen();
    try {
      gatherers.forEach(Runnable::run);
      unwritten.writeTo(database);
    } catch (StoreException e) {
      end(e);
      throw e;
    } catch (RuntimeException | Error e) {
      end(
          new StoreException(
              StoreException.Kind.FAILED, database.name() + ": a write failed: " + e));
      throw e;
    }
  }

  private void checkOpen() {
    checkEnded();
    database.checkLeads();
  }

  private void checkEnded() {
    if (ended != null) {
      throw new StoreException(ended.kind(), String.valueOf(ended.getMessage()));
    }
  }

  void afterCommit(Runnable action) {
    untold.add(action);
  }

  private void tell() {
    List<RuntimeException> failures = new ArrayList<>();
    // One listener that throws must not keep the news from the rest.
    untold.drain(
        next -> {
          try {
            next.run();
          } catch (RuntimeException e) {
            failures.add(e);
          }
        });
    if (!failures.isEmpty()) {
      failures.stream().distinct().skip(1).forEach(failures.get(0)::addSuppressed);
      throw failures.get(0);
    }
  }

  private void end(StoreException cause) {
    ended = cause;
    untold.clear();
    database.close();
  }

  synchronized void close() {
    checkState(depth == 0, "a store cannot be closed from inside one of its calls");
    if (ended == null) {
      end(new StoreException(StoreException.Kind.FAILED, database.name() + ": it is closed"));
    }
  }
}
