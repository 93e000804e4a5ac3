package dev.stowage.scheduler.internal;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the scheduler knows of one machine. Its amounts only prune searches: the ledger decides. */
final class Node {
  final String id;
  final Set<Task> tasks = new LinkedHashSet<>();
  final Set<Reservation> reservations = new LinkedHashSet<>();

  Machine machine;
  Resources free;

  /** What its warned containers will free. */
  Resources leaving = Resources.NONE;

  boolean sendsHeartbeats;

  Node(Machine machine) {
    this.id = machine.id();
    this.machine = machine;
    this.free = Dimension.only(machine.capacity());
  }
}
