package dev.stowage.workloads.internal.job;

import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.util.List;

/** Sees a batch job through. */
public final class JobController extends Controller {
  private final BatchJob job;
  private final JobRun run;

  public JobController(
      BatchJob job, MemberLifecycle lifecycle, Agenda agenda, Outbox outbox, DirtyRecords records) {
    super(job.name(), lifecycle, agenda, outbox, records);
    this.job = job;
    this.run = new JobRun(this, job, name);
  }

  @Override
  public Workload workload() {
    return job;
  }

  @Override
  public void change(Workload workload) {
    throw new IllegalArgumentException(job + " cannot be changed; delete it first");
  }

  @Override
  public void reconcile(List<Runnable> proposals) {
    run.submitFree();
  }

  @Override
  public void ended(Member member, boolean success) {
    run.ended(member, success);
  }

  @Override
  public int wanted() {
    return members.size();
  }

  @Override
  public boolean isSettled() {
    return run.isOver();
  }

  @Override
  public void resume(OfController saved) {
    run.restore(saved.outcomes());
  }

  @Override
  public void takeBack(Member member, MemberRecord saved) {
    run.takeBack(member);
  }

  @Override
  public void delete() {
    super.delete();
    run.forget();
  }
}
