package dev.stowage.federation;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.WorkState;

/** Changes where a job is, and keeps all that counts it in step. */
final class Assignments {
  private final Jobs jobs;
  private final Gate gate;
  private final Moves moves;
  private boolean changed;

  Assignments(Jobs jobs, Gate gate, Moves moves) {
    this.jobs = jobs;
    this.gate = gate;
    this.moves = moves;
  }

  boolean hasChanged() {
    return changed;
  }

  void seen() {
    changed = false;
  }

  void count(Job job, int sign) {
    requireNonNull(job.cell).count(job, sign);
    gate.count(job, sign);
    changed = true;
    if (job.stage == Job.Stage.RUNNING) {
      jobs.idle.setCount(job.queue, jobs.idle.count(job.queue) - sign * job.members().size());
    } else if (job.stage == Job.Stage.WAITING) {
      if (sign > 0) {
        moves.add(job);
      } else {
        moves.remove(job);
      }
    }
  }

  void send(Job job, CellState cell) {
    job.cell = cell;
    job.ticket = jobs.nextNumber();
    job.stage = Job.Stage.SENT;
    cell.tickets.put(job.ticket, job);
    cell.wishes.put(job.ticket, Wishes.Kind.ASSIGN);
    cell.jobsAssigned++;
    count(job, 1);
    jobs.offerHome(job, cell, CellState::takesWork);
    jobs.save(job);
    jobs.tell(job);
  }

  /** Takes in what a job's cell says of it. */
  void heard(Job job, CellReport.TicketStatus standing) {
    count(job, -1);
    boolean anyLeft = standing.ended().isEmpty() || jobs.end(job, standing.ended()::get);
    if (!anyLeft) {
      leave(job);
    } else if (standing.stage() == CellReport.Stage.REJECTED) {
      leave(job);
      jobs.reject(job, standing.code(), standing.message());
    } else if (standing.stage() == CellReport.Stage.RETURNED) {
      returned(job);
    } else {
      stay(
          job,
          standing.stage() == CellReport.Stage.RUNNING ? Job.Stage.RUNNING : Job.Stage.WAITING);
    }
  }

  private void stay(Job job, Job.Stage stage) {
    boolean news = (stage == Job.Stage.RUNNING) != (job.stage == Job.Stage.RUNNING);
    job.stage = stage;
    job.moves = stage == Job.Stage.RUNNING ? 0 : job.moves;
    count(job, 1);
    if (news) {
      jobs.tell(job);
    }
    recallIfDraining(job);
  }

  void recallIfDraining(Job job) {
    if (requireNonNull(job.cell).draining
        && job.stage == Job.Stage.WAITING
        && !job.recalled
        && !job.cancelled) {
      moves.recall(job, null);
    }
  }

  /** For a job whose cell has surely stopped it. */
  void takeBack(Job job) {
    count(job, -1);
    returned(job);
  }

  private void returned(Job job) {
    CellState target = job.target;
    leave(job);
    if (job.cancelled) {
      jobs.end(job, name -> WorkState.CANCELLED);
    } else if (target != null && target.takesWork() && gate.admits(job)) {
      job.moves++;
      target.movedIn++;
      send(job, target);
    } else {
      job.cell = null;
      job.stage = Job.Stage.HELD;
      gate.hold(job);
      jobs.save(job);
      jobs.tell(job);
    }
  }

  private static void leave(Job job) {
    CellState cell = requireNonNull(job.cell);
    cell.tickets.remove(job.ticket);
    cell.wishes.remove(job.ticket);
    Moves.settle(job);
  }
}
