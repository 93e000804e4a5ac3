package dev.stowage.scheduler.internal.lifecycle;

import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.Loan;
import dev.stowage.scheduler.internal.queue.UsageAccounting;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The running jobs that may have to end before their limits, and the changes to their {@link
 * Loan}s.
 */
public final class Loans implements LifecycleListener {
  private final StateMachine states;
  private final UsageAccounting accounting;
  private final Announcer announcer;
  private final Set<Job> borrowers = new LinkedHashSet<>();

  public Loans(StateMachine states, UsageAccounting accounting, Announcer announcer) {
    this.accounting = accounting;
    this.states = states;
    this.announcer = announcer;
  }

  public Set<Job> borrowers() {
    return Collections.unmodifiableSet(borrowers);
  }

  /** Those that run in a window's room. */
  public List<Job> inWindow(String name) {
    return borrowers.stream().filter(job -> name.equals(job.loan().window())).toList();
  }

  public void change(Job job, Loan loan) {
    changeTerms(job, () -> job.setLoan(loan));
  }

  /** A promised job has overrun its limit, so it may be evicted like any other. */
  public void endPromise(Job running) {
    changeTerms(running, () -> running.setPromised(false));
  }

  private void changeTerms(Job job, Runnable change) {
    states.changeTerms(job, change);
    accounting.termsChanged(job);
    announcer.revise();
  }

  @Override
  public void jobChanged(Job job) {
    if (job.loan().mayEndEarly()) {
      borrowers.add(job);
    } else if (!borrowers.isEmpty()) {
      borrowers.remove(job);
    }
  }
}
