package dev.stowage.workloads.internal.rebalance;

import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MovePlan;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.MeasuredUse;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes planned moves, as fast as each workload's budget allows. */
public final class MoveExecutor implements MemberLifecycle.Successions {
  /** How long a replacement has to become ready, and a move to get its turn. */
  private static final long PATIENCE = 600_000;

  /** A move, with what its container was measured to use. */
  public record Pending(MovePlan.Move move, Resources use) {}

  private final Scheduler scheduler;
  private final MemberLifecycle lifecycle;
  private final MeasuredUse usage;
  private final Outbox outbox;
  private final Agenda.Alarm stalled;
  private final Map<String, Pending> queued = new LinkedHashMap<>();
  private final Map<Member, Pending> underWay = new LinkedHashMap<>();
  private boolean due;

  public MoveExecutor(
      Scheduler scheduler,
      MemberLifecycle lifecycle,
      MeasuredUse usage,
      Agenda agenda,
      Outbox outbox) {
    this.scheduler = scheduler;
    this.lifecycle = lifecycle;
    this.usage = usage;
    this.outbox = outbox;
    this.stalled = agenda.alarm(this::giveUpQueued);
    lifecycle.tell(this);
  }

  public void add(MovePlan.Move move) {
    String name = move.container().name();
    if (!isMoving(name)) {
      queued.put(
          name,
          new Pending(
              move, scheduler.cluster().container(name).map(usage::of).orElse(Resources.NONE)));
      progressed();
    }
  }

  boolean isMoving(String name) {
    Member member = lifecycle.find(name);
    return queued.containsKey(name)
        || (member != null && (member.successor != null || member.predecessor != null));
  }

  public List<Pending> pending() {
    return Stream.concat(underWay.values().stream(), queued.values().stream()).toList();
  }

  public boolean isIdle() {
    return queued.isEmpty() && underWay.isEmpty();
  }

  public boolean isMovingFrom(String machineId) {
    return pending().stream().anyMatch(each -> each.move.from().equals(machineId));
  }

  public boolean isDue() {
    return due;
  }

  private void progressed() {
    due = !queued.isEmpty();
    if (due) {
      stalled.setIn(PATIENCE);
    } else {
      stalled.clear();
    }
  }

  /**
   * Begins the moves that may begin. It stops, and says so, after restarting a workload's
   * container.
   */
  public boolean advance() {
    due = false;
    for (Pending pending : List.copyOf(queued.values())) {
      MovePlan.Move move = pending.move;
      Member member = lifecycle.running(move.container());
      if (!move.startsFirst()) {
        if (restart(pending) && member != null) {
          return true;
        }
      } else if (member == null) {
        drop(move, "it has ended");
      } else if (member.owner.moving < member.owner.mostMoving()) {
        beginSuccession(member, pending);
      }
    }
    return false;
  }

  private boolean restart(Pending pending) {
    MovePlan.Move move = pending.move;
    String name = move.container().name();
    if (!begun(move, scheduler.control().move(move.container(), move.to()))) {
      return false;
    }
    arrived(name, pending, "by a restart");
    return true;
  }

  private void beginSuccession(Member member, Pending pending) {
    Member successor = member.owner.numbered(member.task, member.work);
    successor.predecessor = member;
    if (begun(pending.move, lifecycle.start(Map.of(successor, pending.move.to())))) {
      member.successor = successor;
      member.owner.moving++;
      underWay.put(member, pending);
      lifecycle.later(
          successor, PATIENCE, () -> broken(member, "its replacement did not become ready"));
    }
  }

  private boolean begun(MovePlan.Move move, Optional<Rejection> rejection) {
    if (rejection.isEmpty()) {
      queued.remove(move.container().name());
      progressed();
    } else if (underWay.isEmpty() && !rejection.get().code().equals("disruption-budget")) {
      // Otherwise it may need what an earlier move is about to free.
      drop(move, rejection.get().message());
    }
    return rejection.isEmpty();
  }

  @Override
  public void ready(Member successor) {
    Member member = requireNonNull(successor.predecessor);
    successor.clearAlarm();
    Pending pending = part(member);
    lifecycle.takeOver(member, successor);
    arrived(member.name(), pending, "as " + member.name());
  }

  @Override
  public void broken(Member member, String why) {
    Member successor = requireNonNull(member.successor);
    part(member);
    lifecycle.withdraw(successor);
    outbox.notice(Notice.Kind.NOT_MOVED, member.name(), why);
  }

  private Pending part(Member member) {
    member.successor = null;
    member.owner.moving--;
    member.owner.touch();
    progressed();
    return requireNonNull(underWay.remove(member));
  }

  private void arrived(String name, Pending pending, String how) {
    MovePlan.Move move = pending.move;
    if (!pending.use.equals(Resources.NONE)) {
      // Until it is measured there, so that the next plan does not take its machine for idle.
      scheduler.cluster().container(name).ifPresent(record -> usage.report(record, pending.use));
    }
    outbox.notice(
        Notice.Kind.MOVED,
        move.container().name(),
        "from " + move.from() + " to " + move.to() + ", " + how);
  }

  private void drop(MovePlan.Move move, String why) {
    queued.remove(move.container().name());
    progressed();
    outbox.notice(Notice.Kind.NOT_MOVED, move.container().name(), why);
  }

  private void giveUpQueued() {
    if (underWay.isEmpty()) {
      List.copyOf(queued.values())
          .forEach(each -> drop(each.move, "its budget did not allow it in time"));
    }
  }
}
