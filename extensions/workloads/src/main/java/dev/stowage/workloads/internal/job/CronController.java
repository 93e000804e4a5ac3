package dev.stowage.workloads.internal;

import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Begins a cron job's runs on time. */
final class CronController extends Controller {
  private final List<JobRun> runs = new ArrayList<>();
  private final Agenda.Alarm alarm;
  private CronJob cron;
  private Timetable timetable;
  private Instant due = Instant.MAX;

  CronController(Parts parts, CronJob cron) {
    super(parts, cron.name());
    this.cron = cron;
    this.timetable = new Timetable(cron.schedule(), cron.zone());
    this.alarm = parts.agenda.alarm(this::touch);
    // A time that is just now counts.
    awaitNextAfter(parts.agenda.now() - 1);
  }

  private void awaitNextAfter(long millis) {
    due = timetable.next(Instant.ofEpochMilli(millis)).orElseThrow();
    alarm.setAt(due.toEpochMilli());
    saveCounters();
  }

  @Override
  long position() {
    return due.toEpochMilli();
  }

  @Override
  void resume(long position) {
    awaitNextAfter(position - 1);
    parts
        .memory
        .restored(Memory.RUN, name + "/")
        .forEach(
            (prefix, memo) -> runs.add(new JobRun(this, memo.get("job", BatchJob.class), prefix)));
    runs.forEach(JobRun::restore);
  }

  @Override
  void takeBack(Member member, Memo memo) {
    runOf(member).takeBack(member);
  }

  private JobRun runOf(Member member) {
    return runs.stream().filter(run -> run.owns(member)).findFirst().orElseThrow();
  }

  @Override
  Workload workload() {
    return cron;
  }

  @Override
  void change(Workload workload) {
    CronJob next = (CronJob) workload;
    boolean sameTimes = next.schedule().equals(cron.schedule()) && next.zone().equals(cron.zone());
    cron = next;
    if (!sameTimes) {
      timetable = new Timetable(cron.schedule(), cron.zone());
      awaitNextAfter(parts.agenda.now());
    }
  }

  @Override
  void reconcile(List<Runnable> proposals) {
    runs.stream().filter(JobRun::isOver).forEach(JobRun::forget);
    runs.removeIf(JobRun::isOver);
    if (due.toEpochMilli() <= parts.agenda.now()) {
      begin(name + "/" + due.toString().replace(":00Z", "Z"));
      awaitNextAfter(parts.agenda.now());
    }
    runs.forEach(JobRun::submitFree);
  }

  private void begin(String run) {
    if (cron.overlap() == CronJob.Overlap.SKIP && !runs.isEmpty()) {
      parts.outbox.notice(Notice.Kind.SKIPPED, run, "the last run has not ended");
      return;
    }
    if (cron.overlap() == CronJob.Overlap.REPLACE) {
      runs.forEach(JobRun::cancel);
      runs.clear();
    }
    BatchJob job = cron.job();
    runs.add(new JobRun(this, job, run));
    parts.memory.note(Memory.RUN, run, () -> Map.of("job", job));
  }

  @Override
  void ended(Member member, boolean success) {
    runOf(member).ended(member, success);
  }

  @Override
  int wanted() {
    return members.size();
  }

  @Override
  boolean isSettled() {
    return runs.stream().allMatch(JobRun::isOver);
  }

  @Override
  void delete() {
    super.delete();
    runs.forEach(JobRun::forget);
    alarm.clear();
  }
}
