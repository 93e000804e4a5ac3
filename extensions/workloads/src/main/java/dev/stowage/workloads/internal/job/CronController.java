package dev.stowage.workloads.internal.job;

import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.CronRun;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Begins a cron job's runs on time. */
public final class CronController extends Controller {
  private final List<JobRun> runs = new ArrayList<>();
  private final Agenda.Alarm alarm;
  private CronJob cron;
  private Timetable timetable;
  private Instant due = Instant.MAX;

  public CronController(
      CronJob cron, MemberLifecycle lifecycle, Agenda agenda, Outbox outbox, DirtyRecords records) {
    super(cron.name(), lifecycle, agenda, outbox, records);
    this.cron = cron;
    this.timetable = new Timetable(cron.schedule(), cron.zone());
    this.alarm = agenda.alarm(this::touch);
    // A time that is just now counts.
    awaitNextAfter(agenda.now() - 1);
  }

  private void awaitNextAfter(long millis) {
    due = timetable.next(Instant.ofEpochMilli(millis)).orElseThrow();
    alarm.setAt(due.toEpochMilli());
    saveCounters();
  }

  @Override
  public long position() {
    return due.toEpochMilli();
  }

  @Override
  public void resume(OfController saved) {
    awaitNextAfter(saved.counters().position() - 1);
    saved.runs().forEach(run -> runs.add(new JobRun(this, run.job(), run.name())));
    runs.forEach(run -> run.restore(saved.outcomes()));
  }

  @Override
  public void takeBack(Member member, MemberRecord saved) {
    runOf(member).takeBack(member);
  }

  private JobRun runOf(Member member) {
    return runs.stream().filter(run -> run.owns(member.name())).findFirst().orElseThrow();
  }

  @Override
  public Workload workload() {
    return cron;
  }

  @Override
  public void change(Workload workload) {
    CronJob next = (CronJob) workload;
    boolean sameTimes = next.schedule().equals(cron.schedule()) && next.zone().equals(cron.zone());
    cron = next;
    if (!sameTimes) {
      timetable = new Timetable(cron.schedule(), cron.zone());
      awaitNextAfter(agenda.now());
    }
  }

  @Override
  public void reconcile(List<Runnable> proposals) {
    runs.stream().filter(JobRun::isOver).forEach(JobRun::forget);
    runs.removeIf(JobRun::isOver);
    if (due.toEpochMilli() <= agenda.now()) {
      begin(name + "/" + due.toString().replace(":00Z", "Z"));
      awaitNextAfter(agenda.now());
    }
    runs.forEach(JobRun::submitFree);
  }

  private void begin(String run) {
    if (cron.overlap() == CronJob.Overlap.SKIP && !runs.isEmpty()) {
      outbox.notice(Notice.Kind.SKIPPED, run, "the last run has not ended");
      return;
    }
    if (cron.overlap() == CronJob.Overlap.REPLACE) {
      runs.forEach(JobRun::cancel);
      runs.clear();
    }
    runs.add(new JobRun(this, cron.job(), run));
    records.put(new CronRun(run, cron.job()));
  }

  @Override
  public void ended(Member member, boolean success) {
    runOf(member).ended(member, success);
  }

  @Override
  public int wanted() {
    return members.size();
  }

  @Override
  public boolean isSettled() {
    return runs.stream().allMatch(JobRun::isOver);
  }

  @Override
  public void delete() {
    super.delete();
    runs.forEach(JobRun::forget);
    alarm.clear();
  }
}
