package dev.stowage.federation;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a router knows of one cell, and what it is yet to see done there. */
final class CellState implements CellStatus {
  /** What one queue has in the cell. */
  static final class Load {
    Resources assigned = Resources.NONE;
    Resources running = Resources.NONE;
    int containers;
  }

  final String id;
  final Map<Long, Job> tickets = new LinkedHashMap<>();
  final Map<String, Load> loads = new LinkedHashMap<>();
  final Wishes wishes = new Wishes();

  @Nullable Cell link;
  double weight;
  boolean draining;
  State state = State.JOINING;
  Fleet fleet = Fleet.NONE;
  String problem = "";
  long jobsAssigned;
  long movedIn;
  private Resources assigned = Resources.NONE;

  /** Those that it has, or is being sent. */
  List<QueueSpec> queues = List.of();

  String identity = "";

  /** The latest orders from before its identity was known. */
  long metAt;

  /** The longest that it may have, which a router before a restart may have granted. */
  Duration lease = Duration.ZERO;

  /** How many kinds the next probes pass over. */
  int probeOffset;

  /** The number of its latest report, its own time then, and the router's when that came. */
  long heard;

  Instant ownTime = Instant.MIN;
  Instant heardAt;

  /** The number of the latest orders, and when they were sent. */
  long sent;

  Instant sentAt = Instant.MIN;
  boolean hasNews = true;

  /** The kinds that the latest orders probed for, and the state of the backlog then. */
  List<Job.Kind> probed = List.of();

  long probedVersion;

  /** How many jobs have been recalled for it. */
  int incoming;

  CellState(String id, Instant now) {
    this.id = id;
    heardAt = now;
  }

  boolean takesWork() {
    return state == State.ACTIVE && !draining && weight > 0;
  }

  void count(Job job, int sign) {
    Resources amounts = job.amounts(sign);
    Load load = loads.computeIfAbsent(job.queue, unused -> new Load());
    assigned = assigned.plus(amounts);
    load.assigned = load.assigned.plus(amounts);
    load.containers += sign * job.members().size();
    if (job.stage == Job.Stage.RUNNING) {
      load.running = load.running.plus(amounts);
    }
    if (load.containers == 0) {
      loads.remove(job.queue);
    }
  }

  /** Until it has reported after a restart, all that it was given may be running. */
  Resources runningUnder(String path) {
    return loads.entrySet().stream()
        .filter(load -> Gate.isUnder(load.getKey(), path))
        .map(load -> state == State.JOINING ? load.getValue().assigned : load.getValue().running)
        .reduce(Resources.NONE, Resources::plus);
  }

  CellStatus copy() {
    CellState copy = new CellState(id, heardAt);
    copy.weight = weight;
    copy.draining = draining;
    copy.state = state;
    copy.fleet = fleet;
    copy.problem = problem;
    copy.jobsAssigned = jobsAssigned;
    copy.movedIn = movedIn;
    copy.assigned = assigned;
    return copy;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public boolean draining() {
    return draining;
  }

  @Override
  public double weight() {
    return weight;
  }

  @Override
  public Resources capacity() {
    return fleet.capacity;
  }

  @Override
  public Resources assigned() {
    return assigned;
  }

  @Override
  public boolean hasMachine(String machineId) {
    return fleet.has(machineId);
  }

  @Override
  public long jobsAssigned() {
    return jobsAssigned;
  }

  @Override
  public long movedIn() {
    return movedIn;
  }

  @Override
  public String problem() {
    return problem;
  }
}
