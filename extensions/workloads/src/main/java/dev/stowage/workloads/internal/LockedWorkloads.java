package dev.stowage.workloads.internal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.internal.shared.Durable;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Rebalancer;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.WorkloadStatus;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The way in: takes the lock, reads the clock, and turns the loop. */
final class LockedWorkloads implements Workloads, Durable {
  private final Parts parts;
  private final @Nullable Autoscaler autoscaler;
  private final Rebalancer rebalancer;
  private final Map<String, Controller> controllers = new TreeMap<>();

  private boolean reconciling;

  LockedWorkloads(Parts parts, @Nullable Autoscaler autoscaler) {
    this.parts = parts;
    this.autoscaler = autoscaler;
    this.rebalancer = new Goals(parts, this);
    parts
        .memory
        .restored(Memory.WORKLOAD, "")
        .forEach(
            (name, memo) ->
                controllers.put(name, controllerFor(memo.get("workload", Workload.class))));
    controllers.values().forEach(Controller::restore);
    parts.memory.endRestoring();
  }

  @Override
  public synchronized void apply(Workload workload) {
    parts.agenda.advance();
    Controller controller = controllers.get(workload.name());
    if (controller != null && controller.workload().equals(workload)) {
      return;
    }
    workload.templates().forEach(work -> work.policy().ifPresent(parts.scheduler::checkPolicy));
    if (controller == null) {
      controller = controllerFor(workload);
      controllers.put(workload.name(), controller);
    } else {
      checkArgument(
          controller.workload().getClass() == workload.getClass(),
          "there is a %s; delete it first",
          controller.workload());
      controller.change(workload);
    }
    parts.memory.note(Memory.WORKLOAD, workload.name(), () -> Map.of("workload", workload));
    controller.touch();
  }

  private Controller controllerFor(Workload workload) {
    if (workload instanceof Service service) {
      return new ServiceController(parts, service);
    }
    if (workload instanceof AdaptiveApplication application) {
      return new Pallet(parts, application);
    }
    return workload instanceof CronJob cron
        ? new CronController(parts, cron)
        : new JobController(parts, (BatchJob) workload);
  }

  @Override
  public synchronized boolean delete(String name) {
    parts.agenda.advance();
    Controller controller = controllers.remove(name);
    if (controller != null) {
      controller.delete();
    }
    return controller != null;
  }

  @Override
  public synchronized void ready(ContainerId container) {
    parts.agenda.advance();
    parts.members.ready(container);
  }

  @Override
  public synchronized void exited(ContainerId container, boolean success) {
    parts.agenda.advance();
    parts.members.exited(container, success, "it exited with a failure");
  }

  @Override
  public synchronized void reportLoad(String workload, double load) {
    checkArgument(
        load >= 0 && load <= 1e12, "%s: a load must be from 0 to 1e12, not %s", workload, load);
    Controller controller = controllers.get(workload);
    if (controller == null) {
      throw new IllegalArgumentException("there is no workload " + workload);
    }
    parts.agenda.advance();
    controller.load(load);
  }

  @Override
  public synchronized void reportProgress(ContainerId container, long tasks, Duration busy) {
    checkArgument(
        tasks >= 0 && !busy.isNegative(), "%s: progress cannot be negative", container.name());
    Member member = parts.members.running(container);
    if (member != null && member.predecessor == null && !busy.isZero()) {
      parts.agenda.advance();
      member.owner.progress(member, tasks, busy);
    }
  }

  @Override
  public synchronized void reportUse(ContainerId container, Resources use) {
    checkArgument(!use.anyNegative(), "%s: a use cannot be negative", container.name());
    parts.machines.reportUse(container, use);
  }

  @Override
  public synchronized void reconcile() {
    // Called back by the runtime, the loop below goes round again by itself.
    if (reconciling) {
      return;
    }
    reconciling = true;
    try {
      parts.agenda.advance();
      do {
        do {
          turn();
        } while (hasNews());
        if (autoscaler != null) {
          autoscaler.reconcile();
        }
        parts.outbox.deliver();
      } while (hasNews());
    } finally {
      reconciling = false;
    }
  }

  private void turn() {
    parts.members.catchUp();
    parts.machines.catchUp();
    parts.agenda.ringDue();
    if (autoscaler != null) {
      autoscaler.fillArrivals();
    }
    runControllers();
    // After a restart, budgets are worked out again before the scheduler may use them.
    if (!parts.mover.advance()) {
      parts.scheduler.schedule();
    }
  }

  private void runControllers() {
    Set<Controller> touched = parts.agenda.takeTouched();
    List<Runnable> proposals = new ArrayList<>();
    try {
      touched.stream().filter(each -> !each.deleted).forEach(each -> each.reconcile(proposals));
      proposals.forEach(Runnable::run);
    } catch (RuntimeException fromAJournal) {
      touched.forEach(Controller::touch);
      throw fromAJournal;
    }
  }

  private boolean hasNews() {
    return parts.members.isBehind()
        || parts.machines.isBehind()
        || parts.mover.isDue()
        || parts.agenda.nextDue() <= parts.agenda.now();
  }

  @Override
  public synchronized Optional<Instant> nextWake() {
    long due = hasNews() || !parts.outbox.isEmpty() ? parts.agenda.now() : parts.agenda.nextDue();
    Stream<Instant> own =
        due == Agenda.NEVER ? Stream.empty() : Stream.of(Instant.ofEpochMilli(due));
    return Stream.concat(own, parts.scheduler.nextWake().stream()).min(Comparator.naturalOrder());
  }

  @Override
  public synchronized Optional<WorkloadStatus> status(String name) {
    return Optional.ofNullable(controllers.get(name)).map(Controller::status);
  }

  @Override
  public synchronized List<String> names() {
    return List.copyOf(controllers.keySet());
  }

  @Override
  public synchronized List<Memo> takeMemos() {
    return parts.memory.take();
  }

  @Override
  public Rebalancer rebalancer() {
    return rebalancer;
  }
}
