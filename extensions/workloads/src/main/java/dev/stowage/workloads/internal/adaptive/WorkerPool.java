package dev.stowage.workloads.internal.adaptive;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A pallet's execution containers: making, resizing and ending them, and sharing the tasks out. */
final class WorkerPool {
  private final Controller owner;
  private final Map<Member, Worker> workers = new LinkedHashMap<>();

  AdaptiveApplication application;
  Sizing sizing;

  /** What a new container is expected to need for a slot. */
  double usualNeed;

  WorkerPool(Controller owner, AdaptiveApplication application) {
    this.owner = owner;
    this.application = application;
    this.sizing = new Sizing(application);
    this.usualNeed = sizing.expected;
  }

  void change(AdaptiveApplication next) {
    boolean sameContainers = containerTerms(next).equals(containerTerms(application));
    application = next;
    if (!sameContainers) {
      sizing = new Sizing(next);
      usualNeed = sizing.expected;
      for (Worker worker : all()) {
        worker.leaving = true;
        worker.outdated = true;
        owner.lifecycle.save(worker.member);
      }
    }
  }

  private static List<Object> containerTerms(AdaptiveApplication of) {
    return List.of(
        of.execution(),
        of.layers(),
        of.cpuPerTask(),
        of.target(),
        of.memoryPerTask(),
        of.maxMilliCpu(),
        of.pallet().toBuilder(of.execution()).build());
  }

  List<Worker> all() {
    return List.copyOf(workers.values());
  }

  @Nullable Worker of(Member member) {
    return workers.get(member);
  }

  long slots(Predicate<Worker> counted) {
    return workers.values().stream().filter(counted).mapToLong(worker -> worker.slots).sum();
  }

  /** One that is not yet among the pool. */
  Worker draft(long slots) {
    Request.Builder request =
        application.execution().toBuilder().resources(sizing.sizeOf(slots, usualNeed));
    application.layers().keySet().forEach(request::image);
    Work template = application.pallet().toBuilder(request.build()).application(owner.name).build();
    return new Worker(owner.numbered(AdaptiveApplication.EXECUTION, template), slots, usualNeed);
  }

  void enlist(Worker worker) {
    workers.put(worker.member, worker);
    owner.members.add(worker.member);
  }

  /**
   * Leaves a container's place to the scheduler, so that it waits, preempts and is scaled for like
   * any work.
   */
  void submit(long slots) {
    Worker worker = draft(slots);
    enlist(worker);
    owner.lifecycle.submit(worker.member);
  }

  void dismiss(Worker worker) {
    workers.remove(worker.member);
    owner.remove(worker.member);
  }

  /** Ends each one that is leaving, if the others that are ready can do the load. */
  void dismissLeavers(long load) {
    long spare = slots(Worker::isReady) - load;
    for (Worker worker : all()) {
      if (worker.leaving && (!worker.isReady() || worker.slots <= spare)) {
        spare -= worker.isReady() ? worker.slots : 0;
        dismiss(worker);
      }
    }
  }

  Optional<Rejection> resize(Worker worker, long slots) {
    Optional<Rejection> rejection =
        owner.lifecycle.resize(worker.member, sizing.sizeOf(slots, worker.need));
    if (rejection.isEmpty()) {
      worker.slots = slots;
    }
    return rejection;
  }

  /**
   * Carries allotments out in order until one is rejected. The new containers start together, or
   * none does.
   */
  Optional<Rejection> commit(List<MachineOffer.Allotment> allotments) {
    Map<Member, String> machines = new LinkedHashMap<>();
    List<Worker> drafts = new ArrayList<>();
    for (MachineOffer.Allotment allotment : allotments) {
      Worker worker = allotment.worker();
      if (worker == null) {
        Worker draft = draft(allotment.slots());
        drafts.add(draft);
        machines.put(draft.member, allotment.offer().machine.id());
      } else if (allotment.slots() == 0) {
        dismiss(worker);
      } else {
        Optional<Rejection> rejection = resize(worker, allotment.slots());
        if (rejection.isPresent()) {
          return rejection;
        }
      }
    }
    Optional<Rejection> rejection =
        drafts.isEmpty() ? Optional.empty() : owner.lifecycle.start(machines);
    if (rejection.isEmpty()) {
      drafts.forEach(this::enlist);
    }
    return rejection;
  }

  /** Splits the load between those that are ready, in proportion to their slots. */
  void share(long load) {
    long tasksLeft = load;
    long slotsLeft = slots(Worker::isReady);
    for (Worker worker : workers.values()) {
      long share = 0;
      if (worker.isReady() && worker.slots > 0) {
        share =
            BigInteger.valueOf(tasksLeft)
                .multiply(BigInteger.valueOf(worker.slots))
                .divide(BigInteger.valueOf(slotsLeft))
                .longValue();
        tasksLeft -= share;
        slotsLeft -= worker.slots;
      }
      if (share != worker.member.share) {
        worker.member.share = share;
        if (worker.isPlaced()) {
          owner.lifecycle.update(worker.member);
        }
      }
    }
  }

  boolean isFixed() {
    return application.aim() == AdaptiveApplication.Aim.FIXED;
  }
}
