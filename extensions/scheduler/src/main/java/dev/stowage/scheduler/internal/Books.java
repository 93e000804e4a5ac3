package dev.stowage.scheduler.internal;

import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Counts each task in the figures of its queues, application and machine, as it waits or runs. */
final class Books {
  /** Leaves room to add a few of the largest jobs, as a search for victims does. */
  private static final long MOST_COUNTED = Long.MAX_VALUE - (1L << 58);

  private final Time time;
  private final Account total;
  private final WaitingRoom waiting;

  /** The running tasks that declare a time limit, the first to end first. */
  final NavigableSet<Task> limited =
      new TreeSet<>(
          Comparator.<Task>comparingLong(task -> task.run().endsBy)
              .thenComparingLong(task -> task.run().placed.incarnation()));

  Books(Time time, WaitingRoom waiting, Account total) {
    this.time = time;
    this.total = total;
    this.waiting = waiting;
  }

  /** Counts a task as waiting ({@code sign} 1), or no longer (-1). */
  void countWaiting(Task task, int sign) {
    task.job.app.waiting += sign;
    for (QueueNode queue : task.job.queue.lineage) {
      queue.totals.waiting += sign;
    }
    countShape(task, sign);
  }

  void countShape(Task task, int sign) {
    for (QueueNode queue : task.job.queue.lineage) {
      if (queue.shapes != null) {
        Request shape = shapeOf(task.booked);
        queue.shapes.setCount(shape, queue.shapes.count(shape) + sign);
      }
    }
  }

  static Request shapeOf(Request request) {
    return request.named("-");
  }

  /**
   * As much of some more use as can be added up. Ceilings keep the scheduler's own starts far below
   * this; only what is adopted, or resized on the cluster, can reach it.
   */
  Resources countable(Resources more) {
    return Dimension.each(
        each -> {
          long left =
              MOST_COUNTED - each.of(total.use) - each.of(total.claimed) - each.of(total.held);
          return Math.min(each.of(more), Math.max(0, left));
        });
  }

  void addRunning(Task task) {
    Task.Run run = task.run();
    run.node.tasks.add(task);
    if (run.endsBy != Time.NEVER) {
      limited.add(task);
    }
    countRunning(task, task.amounts, 1);
  }

  void removeRunning(Task task) {
    Task.Run run = task.run();
    run.node.tasks.remove(task);
    if (run.endsBy != Time.NEVER) {
      limited.remove(task);
    }
    countRunning(task, Resources.NONE.minus(task.amounts), -1);
    task.job.accounts.forEach(waiting::unpark);
  }

  private void countRunning(Task task, Resources amounts, int sign) {
    Job job = task.job;
    for (Account account : job.accounts) {
      if (account.queue != null) {
        account.queue.totals.accrue(account.use, time.now());
        account.queue.totals.running += sign;
      }
      account.use = account.use.plus(amounts);
    }
    job.app.use = job.app.use.plus(amounts);
    waiting.reshare(job.app);
  }
}
