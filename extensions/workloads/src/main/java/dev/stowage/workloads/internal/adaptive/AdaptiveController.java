package dev.stowage.workloads.internal.adaptive;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.shared.Backoff;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides for one adaptive application, for as long as its pallet container is ready. */
public final class AdaptiveController extends Controller {

  /** Bounds what an absurd load can ask for. */
  private static final int MOST_WORKERS = 10_000;

  private static final long PATIENCE = 600_000;

  private final WorkerPool pool;
  private final Stragglers stragglers;
  private final RoomFinder room;
  private final Backoff afterCrashes;

  /** Set while crashes keep it from making containers. */
  private final Agenda.Alarm crashPause;

  private final Agenda.Alarm patience;
  private final PoolGrowth growth;
  private @Nullable Member pallet;
  private long load;

  public AdaptiveController(
      AdaptiveApplication application,
      RoomFinder room,
      MemberLifecycle lifecycle,
      Agenda agenda,
      Outbox outbox,
      DirtyRecords records) {
    super(application.name(), lifecycle, agenda, outbox, records);
    this.room = room;
    afterCrashes = lifecycle.newBackoff();
    lifecycle.register(name, application.pallet(), Integer.MAX_VALUE);
    pool = new WorkerPool(this, application);
    stragglers = new Stragglers(this, pool);
    crashPause = agenda.alarm(this::touch);
    patience = agenda.alarm(this::losePatience);
    growth = new PoolGrowth(this, pool, room, this::scan);
  }

  @Override
  public Workload workload() {
    return pool.application;
  }

  @Override
  public void change(Workload workload) {
    AdaptiveApplication next = (AdaptiveApplication) workload;
    lifecycle.register(name, next.pallet(), Integer.MAX_VALUE);
    if (pallet != null
        && !(next.pallet().equals(pool.application.pallet())
            && next.machine().equals(pool.application.machine()))) {
      remove(pallet);
      pallet = null;
    }
    pool.change(next);
  }

  @Override
  public void load(double tasks) {
    if (load != (long) Math.ceil(tasks)) {
      load = (long) Math.ceil(tasks);
      touch();
    }
  }

  @Override
  public void progress(Member member, long tasks, Duration busy) {
    Worker worker = pool.of(member);
    if (worker != null) {
      stragglers.report(worker, tasks, busy);
    }
  }

  /**
   * The scheduler would start one that was lost at its first size, by a policy that knows no costs.
   */
  @Override
  public void changed(Member member) {
    Worker worker = pool.of(member);
    if (worker != null && member.disrupted && !pool.isFixed()) {
      pool.dismiss(worker);
    }
  }

  @Override
  public void ended(Member member, boolean success) {
    Worker worker = pool.of(member);
    if (worker == null) {
      lifecycle.retry(member);
    } else {
      pool.dismiss(worker);
      if (!crashPause.isSet()) {
        crashPause.setIn(lifecycle.pauseAfterFailureOf(member, afterCrashes));
      }
    }
  }

  @Override
  public void reconcile(List<Runnable> proposals) {
    if (pallet == null) {
      pallet = activate();
    }
    pool.all().stream()
        .filter(worker -> !worker.isPlaced() && worker.leaving)
        .forEach(pool::dismiss);
    if (centre() == null) {
      return;
    }
    for (Worker worker : pool.all()) {
      if (worker.lostFrom > 0 && worker.isPlaced() && !pool.isFixed()) {
        stragglers.remedy(worker, load, () -> scan(Set.of()));
      } else if (worker.slots == 0) {
        pool.dismiss(worker);
      }
    }
    Runnable proposal = decide();
    proposals.add(
        () -> {
          long before = pool.slots(worker -> true);
          proposal.run();
          long after = pool.slots(worker -> true);
          if (after != before) {
            outbox.notice(
                Notice.Kind.SCALED,
                name,
                "from room for %s tasks to %s, at a load of %s".formatted(before, after, load));
          }
          pool.share(load);
          if (pool.all().stream()
              .noneMatch(
                  worker -> worker.leaving || worker.member.state == Member.State.STARTING)) {
            patience.clear();
          } else if (!patience.isSet()) {
            patience.setIn(PATIENCE);
          }
        });
  }

  /** Gives up on containers that do not start, and on finding room beside those that are to go. */
  private void losePatience() {
    List<Worker> all = pool.all();
    for (Worker worker : all) {
      if (worker.member.state == Member.State.STARTING
          && agenda.now() - worker.member.startedAt >= PATIENCE) {
        lifecycle.fail(worker.member, "it did not become ready");
      }
    }
    if (all.stream().noneMatch(worker -> worker.member.state == Member.State.STARTING)
        && all.equals(pool.all())
        && !crashPause.isSet()) {
      all.stream().filter(worker -> worker.outdated).findFirst().ifPresent(pool::dismiss);
      all.forEach(worker -> worker.leaving = worker.outdated);
      growth.lookAgain();
    }
    touch();
  }

  private Member activate() {
    Work template = pool.application.pallet();
    Member member =
        numbered(
            AdaptiveApplication.PALLET,
            template.toBuilder(template.request()).application(name).preemptible(false).build());
    members.add(member);
    Optional<String> asked = pool.application.machine();
    if (asked.isEmpty() || lifecycle.start(Map.of(member, asked.get())).isPresent()) {
      lifecycle.submit(member);
    }
    return member;
  }

  private @Nullable Machine centre() {
    return pallet == null || pallet.state != Member.State.READY
        ? null
        : room.machine(pallet.machineId());
  }

  private CapacityScan scan(Set<String> refusing) {
    return room.scan(pool, requireNonNull(centre()), Sets.union(refusing, stragglers.shunned()));
  }

  /**
   * The load with a multiple of the headroom. It sizes for the load plus headroom, and plans again
   * when spare capacity is under half or over twice the headroom.
   */
  private long withHeadroom(double multiple) {
    long most = LongMath.saturatedMultiply(MOST_WORKERS, pool.sizing.mostSlots(pool.usualNeed));
    return Math.min(most, load + (long) (load * multiple * pool.application.headroom() / 100));
  }

  /** Plans from what it sees now, and gives what would commit the plan. */
  private Runnable decide() {
    pool.dismissLeavers(load);
    long placed = pool.slots(Worker::stays);
    if (placed < withHeadroom(0.5)) {
      return crashPause.isSet() ? () -> {} : growth.plan(withHeadroom(1) - placed);
    }
    pool.all().stream().filter(worker -> !worker.isPlaced()).forEach(pool::dismiss);
    if (pool.slots(worker -> worker.stays() && worker.isReady()) >= withHeadroom(1)) {
      pool.all().stream().filter(worker -> !worker.isReady()).forEach(pool::dismiss);
      placed = pool.slots(Worker::stays);
    }
    if (pool.all().stream().anyMatch(worker -> worker.stays() && !worker.isReady())) {
      return () -> {};
    }
    if (pool.isFixed()) {
      return this::dismissSpare;
    }
    List<MachineOffer.Allotment> allotments =
        placed > withHeadroom(2) ? scan(Set.of()).keep(withHeadroom(1)) : List.of();
    return () -> {
      if (pool.commit(allotments).isPresent()) {
        pool.commit(scan(Set.of()).keep(withHeadroom(1)));
      }
    };
  }

  private void dismissSpare() {
    long spare = pool.slots(Worker::stays) - withHeadroom(1);
    for (Worker worker : Lists.reverse(pool.all())) {
      if (worker.stays() && worker.slots <= spare) {
        spare -= worker.slots;
        pool.dismiss(worker);
      }
    }
  }

  @Override
  public Mobility mobility(Member member) {
    boolean placeMatters =
        member.task.equals(AdaptiveApplication.PALLET)
            ? pool.application.machine().isPresent()
            : !pool.isFixed() && pool.application.aim() != AdaptiveApplication.Aim.COST;
    return placeMatters ? Mobility.TO_DRAIN : Mobility.ALWAYS;
  }

  @Override
  public long position() {
    return load;
  }

  @Override
  public void resume(OfController saved) {
    load = saved.counters().position();
  }

  @Override
  public boolean isOutdated(Member member) {
    Worker worker = pool.of(member);
    return worker != null && worker.outdated;
  }

  /** Speeds are learnt again from the next reports. */
  @Override
  public void takeBack(Member member, MemberRecord saved) {
    if (member.task.equals(AdaptiveApplication.PALLET)) {
      pallet = member;
      return;
    }
    Worker worker =
        new Worker(
            member,
            Math.max(1, pool.sizing.slotsOf(member.work.request().resources(), pool.usualNeed)),
            pool.usualNeed);
    worker.outdated = saved.outdated();
    worker.leaving = worker.outdated;
    pool.enlist(worker);
  }

  @Override
  public int wanted() {
    return Math.max(1, members.size());
  }

  @Override
  public boolean isSettled() {
    return centre() != null
        && moving == 0
        && pool.slots(Worker::stays) >= load
        && pool.all().stream().allMatch(worker -> worker.stays() && worker.isReady());
  }

  @Override
  public void delete() {
    super.delete();
    crashPause.clear();
    growth.stop();
    patience.clear();
    lifecycle.unregister(name);
  }
}
