package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Heartbeat;
import dev.stowage.scheduler.Orders;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles machines' reports with what should run there, and notices the ones that fall silent.
 */
final class Heartbeats {
  private record Reply(List<ContainerId> stops, List<Container> starts, long epoch)
      implements Orders {}

  static final Taint UNREPORTED = new Taint("stowage.dev/unreported", "", Taint.Effect.CLOSED);

  /** What is known of a machine's reports. It outlives the machine, so that late ones are known. */
  private static final class Agent {
    long sequence = Long.MIN_VALUE;
    @Nullable Machine described;
    boolean cordonedWhenLost;
    boolean tellsEpochs;
  }

  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Follower follower;
  private final Map<String, Agent> agents = new HashMap<>();
  private final Deadlines<Node> silence;
  private final Gate gate;
  private final Orders nothing;

  /** Until when the machines that have not reported since a restart are soon expected to. */
  private long expectedUntil = Time.NEVER;

  private long reports;

  Heartbeats(Parts parts, Lifecycle lifecycle, Follower follower, Gate gate) {
    this.gate = gate;
    this.nothing = new Reply(List.of(), List.of(), parts.options.epoch());
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.follower = follower;
    this.silence = new Deadlines<>(parts.time, parts.options.machineTimeout());
  }

  Orders receive(Heartbeat report) {
    // However late it comes, it is true.
    report.finished().forEach(ended -> lifecycle.finish(ended, true));
    if (report.epoch() != 0 && report.epoch() != parts.options.epoch()) {
      return nothing;
    }
    String id = report.machine().id();
    Agent agent = agents.computeIfAbsent(id, key -> new Agent());
    if (report.epoch() == 0 && agent.tellsEpochs && parts.fleet.unreported.contains(id)) {
      // It may be from before the restart, when the machine had not yet heard of any epoch.
      return nothing;
    }
    if (report.epoch() != 0 && !agent.tellsEpochs) {
      agent.tellsEpochs = true;
      parts.unsaved.machine(id);
    }
    boolean known = parts.fleet.find(id) != null;
    if (agent.described != null
        && (report.sequence() < agent.sequence
            || (report.sequence() == agent.sequence && !known))) {
      return nothing;
    }
    describe(agent, report.machine());
    agent.sequence = report.sequence();
    Node node = parts.fleet.find(id);
    if (node == null) {
      return nothing;
    }
    watch(node);
    Orders orders = reconcile(node, report);
    if (parts.fleet.unreported.remove(id)) {

      parts.cluster.updateMachine(node.machine.toBuilder().untaint(UNREPORTED).build());
    }
    return orders;
  }

  private void watch(Node node) {
    if (!node.sendsHeartbeats) {
      node.sendsHeartbeats = true;
      parts.unsaved.machine(node.id);
      node.tasks.stream().filter(task -> !task.run().confirmed).forEach(lifecycle.unconfirmed::set);
    }
    silence.set(node);
  }

  /** What must be remembered of a machine; nothing unless it is watched. */
  Map<String, ?> fieldsOf(String id) {
    Node node = parts.fleet.find(id);
    Agent agent = agents.get(id);
    return node == null || agent == null || !node.sendsHeartbeats
        ? Map.of()
        : ImmutableMap.of(
            "described",
            requireNonNull(agent.described),
            "tellsEpochs",
            agent.tellsEpochs ? 1L : 0L);
  }

  /** Closes machines that were watched before a restart, until they say what they run. */
  void await(List<Memo> watched) {
    List<Plan> closings = new ArrayList<>();
    for (Memo memo : watched) {
      Machine machine = memo.get("described", Machine.class);
      Node node = parts.fleet.find(machine.id());
      if (node == null) {
        parts.unsaved.machine(machine.id());
        continue;
      }
      Agent agent = agents.computeIfAbsent(node.id, key -> new Agent());
      agent.described = machine;
      agent.tellsEpochs = memo.number("tellsEpochs", 0) == 1;

      watch(node);
      parts.fleet.unreported.add(node.id);
      expectedUntil = parts.time.now() + parts.options.startTimeout();
      closings.add(Plan.builder().updateMachine(closed(node.machine)).build());
    }
    parts.cluster.commitAll(closings);
  }

  static Machine closed(Machine machine) {
    return machine.toBuilder().untaint(UNREPORTED).taint(UNREPORTED).build();
  }

  boolean awaitsReports() {
    return !parts.fleet.unreported.isEmpty() && parts.time.now() < expectedUntil;
  }

  /** The host's own changes to a machine stand until the machine describes itself anew. */
  private void describe(Agent agent, Machine machine) {
    Node node = parts.fleet.find(machine.id());
    if (node == null) {
      parts.cluster.addMachine(withCordon(machine, agent.cordonedWhenLost));
    } else if (agent.described != null && !machine.equals(agent.described)) {
      parts.cluster.updateMachine(
          withCordon(machine, node.machine.cordoned() && !agent.described.cordoned()));
    }
    if (!machine.equals(agent.described)) {
      parts.unsaved.machine(machine.id());
    }
    agent.described = machine;
    agent.cordonedWhenLost = false;
    follower.catchUp();
  }

  private static Machine withCordon(Machine machine, boolean cordon) {
    return cordon ? machine.toBuilder().cordoned(true).build() : machine;
  }

  private Orders reconcile(Node node, Heartbeat report) {
    reports++;
    boolean untouched =
        node.tasks.isEmpty() && node.free.equals(Dimension.only(node.machine.capacity()));
    List<ContainerId> stops = new ArrayList<>();
    for (ContainerId id : report.running()) {
      Work described = report.work().get(id);
      if (described != null
          && parts.options.adoptUnknown()
          && isUnknown(id)
          && gate.adopt(described, node.id, OptionalLong.of(id.incarnation())).isEmpty()) {
        parts.progress++;
      }
      Task task = lifecycle.find(id.name());
      if (task != null && (runs(task, id, node) || (untouched && recover(task, id, node)))) {
        Task.Run run = task.run();
        run.lastReport = reports;
        Resources use = report.measuredUse().get(id);
        if (use != null) {
          run.measuredUse = use;
          parts.onMeasuredUse.accept(id, use);
        }
        if (!run.confirmed) {
          run.confirmed = true;
          parts.unsaved.task(task);
          lifecycle.unconfirmed.clear(task);
        }
      } else if (task != null || !belongsToOthers(id, node)) {
        stops.add(id);
      }
    }
    List<Task> missing = new ArrayList<>();
    for (Task task : node.tasks) {
      if (task.run().lastReport != reports) {
        missing.add(task);
      }
    }
    for (Task task : missing) {
      if (task.run != null && task.run.confirmed) {
        lifecycle.lose(task, "it vanished from " + node.id, false);
      }
    }
    List<Container> starts = new ArrayList<>();
    for (Task task : missing) {
      if (task.run != null) {
        starts.add(task.run.placed);
      }
    }
    return new Reply(
        Collections.unmodifiableList(stops), Collections.unmodifiableList(starts), nothing.epoch());
  }

  private boolean isUnknown(ContainerId id) {
    return lifecycle.find(id.name()) == null && parts.cluster.container(id.name()).isEmpty();
  }

  private static boolean runs(Task task, ContainerId id, Node node) {
    return task.run != null
        && task.run.node == node
        && task.run.placed.incarnation() == id.incarnation();
  }

  private boolean recover(Task task, ContainerId id, Node node) {
    boolean recovered =
        task.lost != null
            && !task.evicted
            && task.lost.incarnation() == id.incarnation()
            && task.lost.machineId().equals(node.id)
            && Dimension.fits(task.amounts, node.free)
            && Account.obstacleTo(task.job) == null
            && lifecycle.recover(task);
    follower.catchUp();
    return recovered;
  }

  private boolean belongsToOthers(ContainerId id, Node node) {
    return parts
        .cluster
        .container(id.name())
        .filter(record -> record.state().takesRoom() && record.machineId().equals(node.id))
        .isPresent();
  }

  /** Deals with one silent machine or unconfirmed start, and says whether there was one. */
  boolean expireDue() {
    Node silent = silence.firstDue();
    if (silent != null) {
      if (parts.fleet.find(silent.id) == silent
          && parts.cluster.dropMachine(silent.id).isAccepted()) {
        requireNonNull(agents.get(silent.id)).cordonedWhenLost = silent.machine.cordoned();
        parts.events.machineLost(
            silent.id, "silent for " + parts.options.machineTimeout() / 1000.0 + " s");
      }
      silence.clear(silent);
      return true;
    }
    Task late = lifecycle.unconfirmed.firstDue();
    if (late != null) {
      lifecycle.lose(late, late.run().node.id + " did not confirm its start", true);
    }
    return late != null;
  }

  long nextDue() {
    return Longs.min(
        silence.next(), lifecycle.unconfirmed.next(), awaitsReports() ? expectedUntil : Time.NEVER);
  }
}
