package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Heartbeat;
import dev.stowage.scheduler.Orders;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles machines' reports with what should run there, and notices the ones that fall silent.
 */
final class Heartbeats {
  private record Reply(List<ContainerId> stops, List<Container> starts) implements Orders {}

  private static final Orders NOTHING = new Reply(List.of(), List.of());

  /** What is known of a machine's reports. It outlives the machine, so that late ones are known. */
  private static final class Agent {
    long sequence = Long.MIN_VALUE;
    @Nullable Machine described;
    boolean cordonedWhenLost;
  }

  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Follower follower;
  private final Map<String, Agent> agents = new HashMap<>();
  private final Deadlines<Node> silence;
  private long reports;

  Heartbeats(Parts parts, Lifecycle lifecycle, Follower follower) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.follower = follower;
    this.silence = new Deadlines<>(parts.time, parts.options.machineTimeout());
  }

  Orders receive(Heartbeat report) {
    // However late it comes, it is true.
    report.finished().forEach(ended -> lifecycle.finish(ended, true));
    String id = report.machine().id();
    Agent agent = agents.computeIfAbsent(id, key -> new Agent());
    boolean known = parts.fleet.find(id) != null;
    if (agent.described != null
        && (report.sequence() < agent.sequence
            || (report.sequence() == agent.sequence && !known))) {
      return NOTHING;
    }
    describe(agent, report.machine());
    agent.sequence = report.sequence();
    Node node = parts.fleet.find(id);
    if (node == null) {
      return NOTHING;
    }
    if (!node.sendsHeartbeats) {
      node.sendsHeartbeats = true;
      node.tasks.forEach(lifecycle.unconfirmed::set);
    }
    silence.set(node);
    return reconcile(node, report);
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
      Task task = lifecycle.find(id.name());
      if (task != null && (runs(task, id, node) || (untouched && recover(task, id, node)))) {
        Task.Run run = task.run();
        run.lastReport = reports;
        run.measuredUse = report.measuredUse().getOrDefault(id, run.measuredUse);
        if (!run.confirmed) {
          run.confirmed = true;
          lifecycle.unconfirmed.clear(task);
        }
      } else if (task != null || !belongsToOthers(id, node)) {
        stops.add(id);
      }
    }
    List<Task> unreported = new ArrayList<>();
    for (Task task : node.tasks) {
      if (task.run().lastReport != reports) {
        unreported.add(task);
      }
    }
    for (Task task : unreported) {
      if (task.run != null && task.run.confirmed) {
        lifecycle.lose(task, "it vanished from " + node.id, false);
      }
    }
    List<Container> starts = new ArrayList<>();
    for (Task task : unreported) {
      if (task.run != null) {
        starts.add(task.run.placed);
      }
    }
    return new Reply(Collections.unmodifiableList(stops), Collections.unmodifiableList(starts));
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
    return Math.min(silence.next(), lifecycle.unconfirmed.next());
  }
}
