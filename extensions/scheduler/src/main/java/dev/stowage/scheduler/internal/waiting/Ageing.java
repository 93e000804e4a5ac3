package dev.stowage.scheduler.internal.waiting;

import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.shared.MonotonicClock;

/** A phase that files a waiting job anew when its age changes its {@link Turn}. */
public final class Ageing implements Phase {
  private final MonotonicClock clock;
  private final Backlog backlog;

  public Ageing(MonotonicClock clock, Backlog backlog) {
    this.clock = clock;
    this.backlog = backlog;
  }

  @Override
  public boolean step() {
    Job job = backlog.ageing.firstDue(clock.now());
    if (job != null) {
      backlog.change(job, () -> {});
    }
    return job != null;
  }

  @Override
  public long nextDue() {
    return backlog.ageing.nextDue();
  }
}
