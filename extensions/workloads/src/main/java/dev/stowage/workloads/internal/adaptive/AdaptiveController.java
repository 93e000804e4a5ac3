package dev.stowage.workloads.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides for one adaptive application, for as long as its pallet container is ready. */
final class Pallet extends Controller {

  /** Bounds what an absurd load can ask for. */
  private static final int MOST_WORKERS = 10_000;

  private static final long PATIENCE = 600_000;

  private final Crew crew;
  private final Stragglers stragglers;
  private final Backoff afterCrashes = new Backoff();

  /** Set while crashes keep it from making containers. */
  private final Agenda.Alarm crashPause;

  private final Agenda.Alarm patience;
  private final Growth growth;
  private @Nullable Member pallet;
  private long load;

  Pallet(Parts parts, AdaptiveApplication application) {
    super(parts, application.name());
    register(application.pallet(), Integer.MAX_VALUE);
    crew = new Crew(this, application);
    stragglers = new Stragglers(this, crew);
    crashPause = parts.agenda.alarm(this::touch);
    patience = parts.agenda.alarm(this::losePatience);
    growth = new Growth(this, crew, this::survey);
  }

  @Override
  Workload workload() {
    return crew.application;
  }

  @Override
  void change(Workload workload) {
    AdaptiveApplication next = (AdaptiveApplication) workload;
    register(next.pallet(), Integer.MAX_VALUE);
    if (pallet != null
        && !(next.pallet().equals(crew.application.pallet())
            && next.machine().equals(crew.application.machine()))) {
      remove(pallet);
      pallet = null;
    }
    crew.change(next);
  }

  @Override
  void load(double tasks) {
    if (load != (long) Math.ceil(tasks)) {
      load = (long) Math.ceil(tasks);
      touch();
    }
  }

  @Override
  void progress(Member member, long tasks, Duration busy) {
    Worker worker = crew.of(member);
    if (worker != null) {
      stragglers.report(worker, tasks, busy);
    }
  }

  /**
   * The scheduler would start one that was lost at its first size, by a policy that knows no costs.
   */
  @Override
  void changed(Member member) {
    Worker worker = crew.of(member);
    if (worker != null && member.disrupted && !crew.isFixed()) {
      crew.dismiss(worker);
    }
  }

  @Override
  void ended(Member member, boolean success) {
    Worker worker = crew.of(member);
    if (worker == null) {
      retry(member);
    } else {
      crew.dismiss(worker);
      if (!crashPause.isSet()) {
        crashPause.setIn(afterCrashes.afterFailureOf(member, parts));
      }
    }
  }

  @Override
  void reconcile(List<Runnable> proposals) {
    if (pallet == null) {
      pallet = activate();
    }
    crew.all().stream()
        .filter(worker -> !worker.isPlaced() && worker.leaving)
        .forEach(crew::dismiss);
    if (centre() == null) {
      return;
    }
    for (Worker worker : crew.all()) {
      if (worker.lostFrom > 0 && worker.isPlaced() && !crew.isFixed()) {
        stragglers.remedy(worker, load, () -> survey(Set.of()));
      } else if (worker.slots == 0) {
        crew.dismiss(worker);
      }
    }
    Runnable proposal = decide();
    proposals.add(
        () -> {
          long before = crew.slots(worker -> true);
          proposal.run();
          long after = crew.slots(worker -> true);
          if (after != before) {
            parts.outbox.notice(
                Notice.Kind.SCALED,
                name,
                "from room for %s tasks to %s, at a load of %s".formatted(before, after, load));
          }
          crew.share(load);
          if (crew.all().stream()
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
    List<Worker> all = crew.all();
    for (Worker worker : all) {
      if (worker.member.state == Member.State.STARTING
          && parts.agenda.now() - worker.member.startedAt >= PATIENCE) {
        parts.members.fail(worker.member, "it did not become ready");
      }
    }
    if (all.stream().noneMatch(worker -> worker.member.state == Member.State.STARTING)
        && all.equals(crew.all())
        && !crashPause.isSet()) {
      all.stream().filter(worker -> worker.outdated).findFirst().ifPresent(crew::dismiss);
      all.forEach(worker -> worker.leaving = worker.outdated);
      growth.lookAgain();
    }
    touch();
  }

  private Member activate() {
    Work template = crew.application.pallet();
    Member member =
        numbered(
            AdaptiveApplication.PALLET,
            template.toBuilder(template.request()).application(name).preemptible(false).build());
    members.add(member);
    Optional<String> asked = crew.application.machine();
    if (asked.isEmpty() || parts.members.start(Map.of(member, asked.get())).isPresent()) {
      parts.members.submit(member);
    }
    return member;
  }

  private @Nullable Machine centre() {
    return pallet == null || pallet.state != Member.State.READY
        ? null
        : parts.machines.find(pallet.machineId());
  }

  private Survey survey(Set<String> refusing) {
    return new Survey(
        parts, crew, requireNonNull(centre()), Sets.union(refusing, stragglers.shunned()));
  }

  /**
   * The load with a multiple of the headroom. It aims for one, and lets be between a half and two.
   */
  private long withHeadroom(double multiple) {
    long most = LongMath.saturatedMultiply(MOST_WORKERS, crew.sizing.mostSlots(crew.usualNeed));
    return Math.min(most, load + (long) (load * multiple * crew.application.headroom() / 100));
  }

  /** Plans from what it sees now, and gives what would commit the plan. */
  private Runnable decide() {
    crew.dismissLeavers(load);
    long placed = crew.slots(Worker::stays);
    if (placed < withHeadroom(0.5)) {
      return crashPause.isSet() ? () -> {} : growth.plan(withHeadroom(1) - placed);
    }
    crew.all().stream().filter(worker -> !worker.isPlaced()).forEach(crew::dismiss);
    if (crew.slots(worker -> worker.stays() && worker.isReady()) >= withHeadroom(1)) {
      crew.all().stream().filter(worker -> !worker.isReady()).forEach(crew::dismiss);
      placed = crew.slots(Worker::stays);
    }
    if (crew.all().stream().anyMatch(worker -> worker.stays() && !worker.isReady())) {
      return () -> {};
    }
    if (crew.isFixed()) {
      return this::dismissSpare;
    }
    List<Site.Seat> seats =
        placed > withHeadroom(2) ? survey(Set.of()).keep(withHeadroom(1)) : List.of();
    return () -> {
      if (crew.commit(seats).isPresent()) {
        crew.commit(survey(Set.of()).keep(withHeadroom(1)));
      }
    };
  }

  private void dismissSpare() {
    long spare = crew.slots(Worker::stays) - withHeadroom(1);
    for (Worker worker : Lists.reverse(crew.all())) {
      if (worker.stays() && worker.slots <= spare) {
        spare -= worker.slots;
        crew.dismiss(worker);
      }
    }
  }

  @Override
  Mobility mobility(Member member) {
    boolean placeMatters =
        member.task.equals(AdaptiveApplication.PALLET)
            ? crew.application.machine().isPresent()
            : !crew.isFixed() && crew.application.aim() != AdaptiveApplication.Aim.COST;
    return placeMatters ? Mobility.TO_DRAIN : Mobility.ALWAYS;
  }

  @Override
  long position() {
    return load;
  }

  @Override
  void resume(long position) {
    load = position;
  }

  @Override
  void describe(Member member, Map<String, Object> fields) {
    Worker worker = crew.of(member);
    if (worker != null && worker.outdated) {
      fields.put("outdated", 1L);
    }
  }

  /** Speeds are learnt again from the next reports. */
  @Override
  void takeBack(Member member, Memo memo) {
    if (member.task.equals(AdaptiveApplication.PALLET)) {
      pallet = member;
      return;
    }
    Worker worker =
        new Worker(
            member,
            Math.max(1, crew.sizing.slotsOf(member.work.request().resources(), crew.usualNeed)),
            crew.usualNeed);
    worker.outdated = memo.number("outdated", 0) == 1;
    worker.leaving = worker.outdated;
    crew.enlist(worker);
  }

  @Override
  int wanted() {
    return Math.max(1, members.size());
  }

  @Override
  boolean isSettled() {
    return centre() != null
        && moving == 0
        && crew.slots(Worker::stays) >= load
        && crew.all().stream().allMatch(worker -> worker.stays() && worker.isReady());
  }

  @Override
  void delete() {
    super.delete();
    crashPause.clear();
    growth.stop();
    patience.clear();
    parts.scheduler.unregister(name);
  }
}
