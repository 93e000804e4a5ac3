package dev.stowage.workloads.internal;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Container;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import dev.stowage.scheduler.internal.shared.Steerable;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Run;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes the controllers' containers to the scheduler and the runtime, and brings back what happens.
 */
final class Members {
  /** Rejections that pass by themselves, and so are no failure. */
  private static final Set<String> PASSING = Set.of("queue-full", "too-many-shapes");

  private static final long PAUSE_WHILE_FULL = 10_000;

  private final Steerable scheduler;
  private final ContainerRuntime runtime;
  private final Agenda agenda;
  private final Outbox outbox;
  private final Memory memory;
  private final Map<String, Member> submitted = new HashMap<>();

  /**
   * Names whose last event is still to come. Until then their events are of an earlier submission.
   */
  private final Multiset<String> withdrawn = HashMultiset.create();

  /** Filled under the scheduler's lock, by any thread. */
  private final Inbox<Event> inbox = new Inbox<>();

  /** Told when a successor is ready, or its move cannot go on. */
  private Successions successions = new Successions() {};

  /** What becomes of moves. */
  interface Successions {
    default void ready(Member successor) {}

    default void broken(Member predecessor, String why) {}
  }

  Members(
      Steerable scheduler, ContainerRuntime runtime, Agenda agenda, Outbox outbox, Memory memory) {
    this.memory = memory;
    this.scheduler = scheduler;
    this.runtime = runtime;
    this.agenda = agenda;
    this.outbox = outbox;
    scheduler.addListener(inbox::add);
  }

  void tell(Successions successions) {
    this.successions = successions;
  }

  @Nullable Member find(String name) {
    return submitted.get(name);
  }

  @Nullable Member running(ContainerId id) {
    Member member = find(id.name());
    return member != null && member.container != null && member.id().equals(id) ? member : null;
  }

  /** Its run, with the size that it has now. */
  Run present(Member member) {
    return scheduler.cluster().container(member.name()).map(member::run).orElseGet(member::run);
  }

  void save(Member member) {
    memory.note(Memory.MEMBER, member.name(), member::fields);
  }

  /**
   * Finds a restored member in the scheduler.
   *
   * @param wasDown whether it had not been submitted; if it had, it has ended since
   */
  void resume(Member member, boolean wasDown) {
    WorkStatus status = scheduler.status(member.name()).orElse(null);
    if (status == null) {
      later(
          member,
          0,
          wasDown
              ? () -> submit(member)
              : () -> ended(member, false, "it was ended on the scheduler"));
      return;
    }
    enrol(member);
    member.warned = status.evictionTime().isPresent();
    status.container().ifPresent(container -> started(member, container));
  }

  void submit(Member member) {
    save(member);
    Optional<Rejection> rejection = scheduler.submit(member.work);
    if (rejection.isEmpty()) {
      enrol(member);
    } else if (PASSING.contains(rejection.get().code())) {
      member.owner.lastProblem = rejection.get().message();
      submitIn(member, PAUSE_WHILE_FULL);
    } else {
      // By an alarm, as its owner is in the middle of something.
      String why = rejection.get().message().replace(member.name() + ": ", "");
      member.startedAt = Agenda.NEVER;
      later(member, 0, () -> ended(member, false, why));
    }
  }

  void submitIn(Member member, long millis) {
    later(member, millis, () -> submit(member));
  }

  void later(Member member, long millis, Runnable action) {
    member.clearAlarm();
    member.alarm = agenda.alarm(action);
    member.alarm.setIn(millis);
  }

  /** Starts members on chosen machines, all or none. */
  Optional<Rejection> start(Map<Member, String> machineIds) {
    Map<Work, String> work = new LinkedHashMap<>();
    machineIds.forEach((member, id) -> work.put(member.work, id));
    Optional<Rejection> rejection = Guard.rejection(() -> scheduler.start(work));
    if (rejection.isEmpty()) {
      machineIds.keySet().forEach(this::save);
      machineIds.keySet().forEach(this::enrol);
    }
    return rejection;
  }

  private void enrol(Member member) {
    submitted.put(member.name(), member);
    set(member, Member.State.WAITING);
  }

  Optional<Rejection> resize(Member member, Resources size) {
    Optional<Rejection> rejection = scheduler.resize(member.id(), size);
    if (rejection.isEmpty()) {
      member.work =
          member.work.toBuilder(member.work.request().toBuilder().resources(size).build()).build();
      save(member);
      update(member);
    }
    return rejection;
  }

  void update(Member member) {
    Run run = present(member);
    outbox.post(() -> runtime.update(run));
  }

  /** Stops a member, wherever it stands. Its owner is not told. */
  void withdraw(Member member) {
    memory.forget(Memory.MEMBER, member.name());
    member.clearAlarm();
    if (member.state != Member.State.DOWN) {
      scheduler.cancel(member.name());
      withdrawn.add(member.name());
      stop(member, "it is no longer wanted");
      forget(member);
    }
  }

  /** Puts a successor's container in its predecessor's place, and stops the old one. */
  void takeOver(Member member, Member successor) {
    withdraw(member);
    member.work = successor.work;
    member.container = successor.container;
    member.startedAt = successor.startedAt;
    member.warned = successor.warned;
    save(member);
    submitted.put(member.name(), member);
    set(member, Member.State.READY);
    if (member.share != 0) {
      update(member);
    }
  }

  private void stop(Member member, String why) {
    if (member.container != null) {
      Run run = member.run();
      outbox.post(() -> runtime.stop(run));
    }
    leaveMachine(member, why);
  }

  private void leaveMachine(Member member, String why) {
    member.container = null;
    member.warned = false;
    if (member.successor != null) {
      successions.broken(member, why);
    }
  }

  private void forget(Member member) {
    submitted.remove(member.name());
    member.state = Member.State.DOWN;
    member.disrupted = false;
  }

  void ready(ContainerId id) {
    Member member = running(id);
    if (member != null && member.state == Member.State.STARTING) {
      set(member, Member.State.READY);
      if (member.predecessor != null) {
        successions.ready(member);
      }
    }
  }

  void exited(ContainerId id, boolean success, String why) {
    Member member = running(id);
    if (member != null) {
      if (!scheduler.finish(id)) {
        scheduler.cancel(id.name());
      }
      withdrawn.add(id.name());
      leaveMachine(member, "it exited");
      forget(member);
      ended(member, success, why);
    }
  }

  /** Stops a member that is not doing its job, as its failure. */
  void fail(Member member, String why) {
    withdraw(member);
    member.startedAt = Agenda.NEVER;
    ended(member, false, why);
  }

  private void ended(Member member, boolean success, String why) {
    save(member);
    if (!success) {
      member.owner.lastProblem = member.name() + ": " + why;
      outbox.notice(Notice.Kind.FAILED, member.name(), why);
    }
    if (member.predecessor != null) {
      successions.broken(member.predecessor, "its replacement ended");
    } else {
      member.owner.ended(member, success);
      member.owner.touch();
    }
  }

  private void set(Member member, Member.State state) {
    member.state = state;
    if (member.predecessor == null) {
      member.owner.changed(member);
      member.owner.touch();
    }
  }

  boolean isBehind() {
    return !inbox.isEmpty();
  }

  /** Takes in all that the scheduler has done and noticed. */
  void catchUp() {
    scheduler.schedule(0);
    inbox.drain(this::follow);
  }

  private void follow(Event event) {
    boolean last =
        event.kind() == Event.Kind.FINISHED
            || event.kind() == Event.Kind.CANCELLED
            || event.kind() == Event.Kind.REJECTED;
    Member member = find(event.subject());
    if (withdrawn.contains(event.subject())) {
      withdrawn.remove(event.subject(), last ? 1 : 0);
    } else if (member != null && last) {
      stop(member, "it ended");
      forget(member);
      ended(
          member,
          false,
          event.detail().isEmpty() ? "it was ended on the scheduler" : event.detail());
    } else if (member != null) {
      follow(event, member);
    }
  }

  private void follow(Event event, Member member) {
    switch (event.kind()) {
      case STARTED, RECOVERED -> started(member, event.container().orElseThrow());
      case WARNED, SPARED -> {
        member.warned = event.kind() == Event.Kind.WARNED;
        set(member, member.state);
      }
      case EVICTED, LOST -> {
        stop(member, event.detail());
        member.disrupted = true;
        set(member, Member.State.WAITING);
        if (member.predecessor != null) {
          successions.broken(member.predecessor, "its replacement was lost");
        }
      }
      case POLICY_FAILED -> member.owner.lastProblem = event.detail();
      default -> {}
    }
  }

  private void started(Member member, Container container) {
    member.container = container;
    member.startedAt = agenda.now();
    member.disrupted = false;
    Run run = member.run();
    outbox.post(() -> launch(run));
    set(member, Member.State.STARTING);
  }

  private void launch(Run run) {
    try {
      runtime.start(run);
    } catch (RuntimeException e) {
      exited(run.id(), false, "it could not be started: " + e.getMessage());
    }
  }
}
