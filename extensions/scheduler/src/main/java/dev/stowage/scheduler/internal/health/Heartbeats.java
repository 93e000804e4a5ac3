package dev.stowage.scheduler.internal.health;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Measurements;
import dev.stowage.core.Plan;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Heartbeat;
import dev.stowage.scheduler.Orders;
import dev.stowage.scheduler.internal.lifecycle.Announcer;
import dev.stowage.scheduler.internal.lifecycle.LedgerFollower;
import dev.stowage.scheduler.internal.lifecycle.LifecycleListener;
import dev.stowage.scheduler.internal.model.Options;
import dev.stowage.scheduler.internal.model.Phase;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes machines' reports in their order, and drops the machines that fall silent. */
public final class Heartbeats implements Phase, LifecycleListener {
  private record Reply(List<ContainerId> stops, List<Container> starts, long epoch)
      implements Orders {}

  private static final Taint UNREPORTED =
      new Taint("stowage.dev/unreported", "", Taint.Effect.CLOSED);

  /** What is known of a machine's reports. It outlives the machine, so that late ones are known. */
  private static final class Agent {
    long sequence = Long.MIN_VALUE;
    @Nullable Machine described;
    boolean cordonedWhenLost;
    boolean tellsEpochs;
  }

  private final Cluster cluster;
  private final MonotonicClock clock;
  private final Options options;
  private final LedgerFollower follower;
  private final RunReconciler runs;
  private final Announcer announcer;
  private final DirtyRecords records;

  private final Map<String, Agent> agents = new HashMap<>();

  /** Has each machine that is watched. */
  private final TimerQueue<String> silence = new TimerQueue<>();

  /**
   * The machines that have yet to report since a restart, and until when they are soon expected to.
   */
  private final Set<String> unreported = new HashSet<>();

  private long expectedUntil;

  public Heartbeats(
      Cluster cluster,
      MonotonicClock clock,
      Options options,
      LedgerFollower follower,
      RunReconciler runs,
      Announcer announcer,
      DirtyRecords records) {
    this.cluster = cluster;
    this.clock = clock;
    this.options = options;
    this.follower = follower;
    this.runs = runs;
    this.announcer = announcer;
    this.records = records;
  }

  public Orders receive(Heartbeat report) {
    // However late it comes, it is true.
    runs.finish(report.finished());
    String id = report.machine().id();
    Agent agent = agents.computeIfAbsent(id, key -> new Agent());
    if (!isOfThisEpoch(report, agent) || isLate(report, agent) || !describe(agent, report)) {
      return new Reply(List.of(), List.of(), options.epoch());
    }
    watch(id);
    List<ContainerId> stops = runs.reconcile(id, report);
    Orders orders = new Reply(stops, runs.unconfirmedOn(id), options.epoch());
    reportMeasurements(report, orders.starts());
    if (unreported.remove(id)) {
      cluster
          .machine(id)
          .ifPresent(
              now -> cluster.updateMachine(now.machine().toBuilder().untaint(UNREPORTED).build()));
    }
    return orders;
  }

  private void reportMeasurements(Heartbeat report, List<Container> starting) {
    if (report.measuredUse().isEmpty()
        && report.machineUse().isEmpty()
        && report.metrics().isEmpty()) {
      return;
    }
    Measurements.Builder measured =
        Measurements.builder(report.machine().id(), Instant.ofEpochMilli(clock.now()));
    report.machineUse().ifPresent(measured::use);
    report.metrics().forEach(measured::metric);
    starting.forEach(container -> measured.starting(container.name()));
    for (ContainerId id : report.running()) {
      Resources use = report.measuredUse().get(id);
      if (use != null && runs.isCurrent(id)) {
        measured.container(id.name(), use);
      }
    }
    cluster.report(measured.build());
  }

  private boolean isOfThisEpoch(Heartbeat report, Agent agent) {
    String id = report.machine().id();
    if (report.epoch() == 0) {
      // It may be from before the restart, when the machine had not yet heard of any epoch.
      return !(agent.tellsEpochs && unreported.contains(id));
    }
    if (report.epoch() == options.epoch() && !agent.tellsEpochs) {
      agent.tellsEpochs = true;
      save(id);
    }
    return report.epoch() == options.epoch();
  }

  private boolean isLate(Heartbeat report, Agent agent) {
    return agent.described != null
        && (report.sequence() < agent.sequence
            || (report.sequence() == agent.sequence && !exists(report.machine().id())));
  }

  private boolean exists(String id) {
    return cluster.free(id).isPresent();
  }

  /**
   * The host's own changes to a machine stand until the machine describes itself anew. False if
   * another thread has dropped it meanwhile.
   */
  private boolean describe(Agent agent, Heartbeat report) {
    Machine machine = report.machine();
    Machine before = agent.described;
    if (!exists(machine.id())) {
      cluster.addMachine(withCordon(machine, agent.cordonedWhenLost));
    } else if (before != null && !machine.equals(before)) {
      cluster.updateMachine(withCordon(machine, isCordoned(machine.id()) && !before.cordoned()));
    }
    if (!machine.equals(before)) {
      save(machine.id());
    }
    agent.described = machine;
    agent.cordonedWhenLost = false;
    agent.sequence = report.sequence();
    follower.catchUp();
    return exists(machine.id());
  }

  private boolean isCordoned(String id) {
    return cluster.machine(id).filter(MachineStatus::cordoned).isPresent();
  }

  private static Machine withCordon(Machine machine, boolean cordon) {
    return cordon ? machine.toBuilder().cordoned(true).build() : machine;
  }

  private void watch(String id) {
    if (!silence.isSet(id)) {
      runs.watch(id);
      save(id);
    }
    silence.set(id, clock.now() + options.machineTimeout());
  }

  private void save(String id) {
    records.mark(
        SchedulerRecords.WatchedMachine.class,
        id,
        () -> {
          Agent agent = agents.get(id);
          return agent == null || !silence.isSet(id)
              ? null
              : new SchedulerRecords.WatchedMachine(
                  requireNonNull(agent.described), agent.tellsEpochs);
        });
  }

  /** Closes the machines that were watched before a restart, until they say what they run. */
  public void restore(List<SchedulerRecords.WatchedMachine> watched) {
    List<Plan> closings = new ArrayList<>();
    for (SchedulerRecords.WatchedMachine saved : watched) {
      MachineStatus now = cluster.machine(saved.name()).orElse(null);
      if (now == null) {
        save(saved.name());
        continue;
      }
      Agent agent = agents.computeIfAbsent(now.id(), key -> new Agent());
      agent.described = saved.described();
      agent.tellsEpochs = saved.tellsEpochs();
      watch(now.id());
      unreported.add(now.id());
      closings.add(Plan.builder().updateMachine(closed(now.machine())).build());
    }
    expectedUntil = clock.now() + options.startTimeout();
    cluster.commitAll(closings);
  }

  private static Machine closed(Machine machine) {
    return machine.toBuilder().untaint(UNREPORTED).taint(UNREPORTED).build();
  }

  /** Whether any of some machines is closed because it has not reported since a restart. */
  public boolean anyUnreported(Set<String> ids) {
    return !unreported.isEmpty() && !Collections.disjoint(unreported, ids);
  }

  /** Whether machines may be about to report for the first time since a restart. */
  public boolean awaitsReports() {
    return !unreported.isEmpty() && clock.now() < expectedUntil;
  }

  @Override
  public void machineChanged(String id, @Nullable Machine now) {
    if (now == null) {
      unreported.remove(id);
      silence.clear(id);
      runs.unwatch(id);
      save(id);
    } else if (unreported.contains(id) && !now.taints().contains(UNREPORTED)) {
      // The host has described it anew, which does not say what it runs.
      cluster.machine(id).ifPresent(latest -> cluster.updateMachine(closed(latest.machine())));
    }
  }

  /** Drops one silent machine. */
  @Override
  public boolean step() {
    String silent = silence.firstDue(clock.now());
    if (silent != null) {
      boolean cordoned = isCordoned(silent);
      if (cluster.dropMachine(silent).isAccepted()) {
        requireNonNull(agents.get(silent)).cordonedWhenLost = cordoned;
        announcer.event(
            Event.Kind.MACHINE_LOST,
            silent,
            "silent for " + options.machineTimeout() / 1000.0 + " s");
      }
      silence.clear(silent);
    }
    return silent != null;
  }

  @Override
  public long nextDue() {
    return Math.min(silence.nextDue(), awaitsReports() ? expectedUntil : TimerQueue.NEVER);
  }
}
