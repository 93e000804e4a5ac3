package dev.stowage.workloads.internal;

import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Workload;
import java.util.List;

/** Sees a batch job through. */
final class JobController extends Controller {
  private final BatchJob job;
  private final JobRun run;

  JobController(Parts parts, BatchJob job) {
    super(parts, job.name());
    this.job = job;
    this.run = new JobRun(this, job, name);
  }

  @Override
  Workload workload() {
    return job;
  }

  @Override
  void change(Workload workload) {
    throw new IllegalArgumentException(job + " cannot be changed; delete it first");
  }

  @Override
  void reconcile(List<Runnable> proposals) {
    run.submitFree();
  }

  @Override
  void ended(Member member, boolean success) {
    run.ended(member, success);
  }

  @Override
  int wanted() {
    return members.size();
  }

  @Override
  boolean isSettled() {
    return run.isOver();
  }

  @Override
  void resume(long position) {
    run.restore();
  }

  @Override
  void takeBack(Member member, Memo memo) {
    run.takeBack(member);
  }

  @Override
  void delete() {
    super.delete();
    run.forget();
  }
}
