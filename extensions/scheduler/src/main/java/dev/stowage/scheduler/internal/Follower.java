package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Change;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Snapshot;
import dev.stowage.scheduler.Event;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings the scheduler up to date with the ledger's changes, whoever made them. */
final class Follower {
  private final Parts parts;
  private final Lifecycle lifecycle;

  /** Filled under the cluster's lock, by any thread. */
  private final Deque<Change> inbox = new ArrayDeque<>();

  private long sizedAt = -1;

  Follower(Parts parts, Lifecycle lifecycle) {
    this.parts = parts;
    this.lifecycle = lifecycle;
  }

  void start() {
    // The what-if holds the cluster's lock, so that no change falls between the two calls.
    Snapshot snapshot =
        parts.cluster.whatIf(
            unused -> {
              parts.cluster.addListener(this::receive);
              return parts.cluster.snapshot();
            });
    for (MachineStatus status : snapshot.machines()) {
      parts.fleet.put(status.machine()).free = Dimension.only(status.free());
    }
  }

  private void receive(List<Change> changes) {
    synchronized (inbox) {
      for (Change change : changes) {
        inbox.add(change);
      }
    }
  }

  private @Nullable Change peek() {
    synchronized (inbox) {
      return inbox.peek();
    }
  }

  private @Nullable Change dropAndPeek() {
    synchronized (inbox) {
      inbox.remove();
      return inbox.peek();
    }
  }

  boolean isBehind() {
    return peek() != null;
  }

  void catchUp() {
    for (Change change = peek(); change != null; change = dropAndPeek()) {
      if (change instanceof Change.OfContainer ofContainer) {
        follow(ofContainer.before().orElse(null), ofContainer.after().orElse(null));
        parts.progress += isOwnHold(ofContainer) ? 0 : 1;
      } else if (change instanceof Change.OfMachine ofMachine) {
        follow(ofMachine);
        parts.progress++;
      }
    }
    if (sizedAt != parts.fleet.version()) {
      sizedAt = parts.fleet.version();
      parts.tree.resize();
      parts.tree.leaves().forEach(parts.waiting::reshare);
      parts.tree.all().forEach(queue -> parts.waiting.unpark(queue.account));
      parts.waiting.unpark(parts.tree.masters);
      parts.wakeups.machinesChanged();
    }
  }

  private boolean isOwnHold(Change.OfContainer change) {
    Container latest = change.after().or(change::before).orElseThrow();
    return latest.state() == ContainerState.HELD_AHEAD && lifecycle.find(latest.name()) != null;
  }

  private void follow(Change.OfMachine change) {
    if (change.after().isPresent()) {
      Node node = parts.fleet.put(change.after().get());
      parts.wakeups.roomFreed(node);
      if (parts.fleet.unreported.contains(node.id)
          && !node.machine.taints().contains(Heartbeats.UNREPORTED)) {
        // The host has described it anew, which does not say what it runs.
        parts
            .cluster
            .machine(node.id)
            .ifPresent(now -> parts.cluster.updateMachine(Heartbeats.closed(now.machine())));
      }
      node.reservations.forEach(reservation -> reservation.inDoubt = true);
      parts.reservations.roomFreed(node, null);
    } else {
      String id = change.before().orElseThrow().id();
      parts.unsaved.machine(id);
      parts.fleet.remove(id);
    }
  }

  private void follow(@Nullable Container before, @Nullable Container after) {
    Container was = before != null && before.state().takesRoom() ? before : null;
    Container now = after != null && after.state().takesRoom() ? after : null;
    boolean sameRoom =
        was != null
            && now != null
            && was.request().equals(now.request())
            && was.devices().equals(now.devices());
    if (was != null) {
      Task task = lifecycle.find(was.name());
      // First, since it is the only part that can throw, and the change is then followed afresh.
      if (task != null) {
        followOwn(task, was, after);
      }
      if (!sameRoom) {
        Node node = parts.fleet.get(was.machineId());
        node.free = node.free.plus(Dimension.only(was.request().resources()));
        parts.wakeups.roomFreed(node);
        parts.wakeups.neighbourChanged(was.request(), true);
        parts.reservations.roomFreed(node, task == null ? null : task.job);
      }
    }
    if (now != null && !sameRoom) {
      Node node = parts.fleet.get(now.machineId());
      node.free = node.free.minus(Dimension.only(now.request().resources()));
      parts.wakeups.neighbourChanged(now.request(), false);
    }
    // Not for a hold ahead, as those come and go with the very tries that this brings on.
    if (now != null && now.state() != ContainerState.HELD_AHEAD) {
      parts.wakeups.roomTaken(now.machineId());
    }
  }

  /** What the scheduler did itself it has already noted, so only others' changes match here. */
  private void followOwn(Task task, Container was, @Nullable Container after) {
    if (task.hold != null && task.hold.incarnation() == was.incarnation()) {
      parts.reservations.release(
          requireNonNull(task.job.reservation),
          "the room held for " + task.job.name() + " has gone");
      parts.progress++;
    } else if (task.run != null && task.run.record.incarnation() == was.incarnation()) {
      if (after == null) {
        lifecycle.lose(task, "machine " + was.machineId() + " is gone", false);
      } else if (!after.state().takesRoom()) {
        lifecycle.ended(task, Event.Kind.FINISHED, "stopped on the cluster");
      } else if (!after.request().resources().equals(was.request().resources())) {
        lifecycle.resized(task, after);
      }
    }
  }
}
