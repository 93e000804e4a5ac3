package dev.stowage.scheduler.internal;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.spi.Resources;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The state that every concern works on. */
final class Parts {
  final Cluster cluster;
  final Options options;
  final Time time;
  final Events events;
  final Fleet fleet;
  final QueueTree tree;
  final FairOrder fairOrder;
  final Wakeups wakeups;
  final WaitingRoom waiting;
  final Locality locality;
  final Warnings warnings;
  final Reservations reservations;
  final Books books;
  final Unsaved unsaved;

  /**
   * Rises when the cluster, the work or the queues change, so that a failed search may be worth
   * repeating. The scheduler's own holds do not count, or failures could bring one another on.
   */
  long progress;

  BiConsumer<ContainerId, Resources> onMeasuredUse = (container, use) -> {};

  Parts(Cluster cluster, InstantSource clock, Options options, List<Consumer<Event>> listeners) {
    this.cluster = cluster;
    this.options = options;
    time = new Time(clock);
    unsaved = new Unsaved(options.epoch() > 0);
    events = new Events(time, listeners);
    fleet = new Fleet(options.topology().rackLabel());
    tree = new QueueTree(fleet, options.mastersShare());
    fairOrder = new FairOrder(tree, fleet);
    wakeups = new Wakeups(cluster, fleet);
    waiting = new WaitingRoom(fleet, wakeups);
    locality = new Locality(time, options, fleet, waiting);
    warnings = new Warnings(time, options, events, unsaved);
    reservations = new Reservations(cluster, waiting, warnings, unsaved);
    books = new Books(time, waiting, tree.root.account);
  }
}
