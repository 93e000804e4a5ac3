package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.federation.LocalCell;
import dev.stowage.federation.Router;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A scheduler for each value of a machine label, behind one router, with calls that take no time.
 * The simulation's own cluster mirrors what runs in them all, and is what is measured.
 */
final class FederatedDispatch implements Dispatch {
  /** Nothing fails here, so no poll or lease need keep the run going. */
  private static final Duration NEVER = Duration.ofDays(366);

  private record Member(String id, List<Machine> machines, Scheduler scheduler, LocalCell cell) {}

  private record Result(String id, List<Machine> machines, long movedIn, Figures figures)
      implements CellResult {}

  private final Cluster whole;
  private final Scheduler books;
  private final Router router;
  private final QueueShares queues;
  private final Waits waits;
  private final Map<String, Member> members = new TreeMap<>();
  private final Map<String, Member> byMachine = new HashMap<>();

  FederatedDispatch(
      Cluster whole,
      Simulation.Federation plan,
      Function<Cluster, Scheduler> schedulers,
      Timeline time,
      LateRejections rejections) {
    this.whole = whole;
    waits = new Waits(time);
    books = schedulers.apply(plan.clusters().get().build());
    queues = books.control().shares();
    router =
        Router.builder(books)
            .pollEvery(NEVER)
            .lease(NEVER)
            .listener(
                news ->
                    news.rejection().ifPresent(why -> rejections.rejected(news.work().name(), why)))
            .build();
    Map<String, List<MachineStatus>> byCell = new TreeMap<>();
    for (MachineStatus machine : whole.snapshot().machines()) {
      String value = machine.label(plan.label());
      if (value == null || value.isBlank()) {
        throw new IllegalArgumentException(
            "machine " + machine.id() + " has no label " + plan.label() + ", so it is in no cell");
      }
      byCell.computeIfAbsent(value, unused -> new ArrayList<>()).add(machine);
    }
    if (byCell.isEmpty()) {
      throw new IllegalArgumentException("a federation needs some machines");
    }
    byCell.forEach((id, machines) -> join(id, machines, plan.clusters().get(), schedulers));
    schedule();
  }

  private void join(
      String id,
      List<MachineStatus> statuses,
      Cluster.Builder builder,
      Function<Cluster, Scheduler> schedulers) {
    List<Machine> machines = statuses.stream().map(MachineStatus::machine).toList();
    Cluster cluster = builder.machines(machines).build();
    statuses.stream()
        .flatMap(each -> each.containers().stream())
        .forEach(each -> copy(each, cluster));
    cluster.addListener(changes -> changes.forEach(this::mirror));
    Scheduler scheduler = schedulers.apply(cluster);
    scheduler.control().subscribe(waits::hear);
    Member member = new Member(id, machines, scheduler, new LocalCell(scheduler));
    members.put(id, member);
    machines.forEach(machine -> byMachine.put(machine.id(), member));
    router.join(id, member.cell, 1);
  }

  private static void copy(Container container, Cluster to) {
    to.adopt(container.request(), container.machineId(), container.devices()).orThrow();
  }

  private void mirror(Change change) {
    if (change instanceof Change.OfContainer each) {
      Predicate<Container> runs = container -> container.state() == ContainerState.RUNNING;
      each.before()
          .filter(runs)
          .ifPresent(
              was ->
                  whole
                      .commit(Plan.builder().stop(was.name()).remove(was.name()).build())
                      .orThrow());
      each.after().filter(runs).ifPresent(now -> copy(now, whole));
    }
  }

  @Override
  public Optional<Rejection> submit(Work work) {
    Optional<Rejection> rejection = router.submit(work);
    if (rejection.isEmpty()) {
      waits.begin(work.name(), queues.leafFor(work.queue().orElse(null)));
    }
    return rejection;
  }

  @Override
  public void finish(Container run) {
    requireNonNull(byMachine.get(run.machineId())).scheduler.finish(ContainerId.of(run));
  }

  @Override
  public void cancel(String name) {
    waits.drop(name);
    router.cancel(name);
  }

  @Override
  public Optional<WorkStatus.Wait> waitOf(String name) {
    return router
        .status(name)
        .flatMap(
            routing ->
                routing.cell().isPresent()
                    ? new Direct(requireNonNull(members.get(routing.cell().get())).scheduler)
                        .waitOf(name)
                    : Optional.of(
                        waits.outside(name, routing.waitCode(), wordsFor(routing.waitCode()))));
  }

  private static String wordsFor(String code) {
    return switch (code) {
      case "no-cell" -> "no cell could take it, or all of its gang, even when empty";
      case "ceiling" -> "it would take its queue over its ceiling";
      case "gang-incomplete" -> "not all of its gang has been submitted";
      default -> "it waits at the router";
    };
  }

  @Override
  public void schedule() {
    Instant now = books.control().clock().instant();
    Predicate<Instant> isDue = wake -> !wake.isAfter(now);
    do {
      for (Member member : members.values()) {
        if (member.cell.nextWake().filter(isDue).isPresent()) {
          member.cell.schedule();
        }
        if (member.cell.hasNews()) {
          router.poll(member.id);
        }
      }
      router.route();
    } while (nextWake().filter(isDue).isPresent());
  }

  @Override
  public Optional<Instant> nextWake() {
    return Stream.concat(
            router.nextWake().stream(),
            members.values().stream().flatMap(member -> member.cell.nextWake().stream()))
        .min(Comparator.naturalOrder());
  }

  @Override
  public void subscribe(BiConsumer<Scheduler, Event> listener) {
    members.values().forEach(member -> new Direct(member.scheduler).subscribe(listener));
  }

  @Override
  public Figures figures() {
    return new CombinedFigures(
        members.values().stream().map(member -> member.scheduler.figures()).toList(),
        books.control().queues(),
        waits,
        "at-router");
  }

  @Override
  public List<CellResult> cells() {
    return router.cells().stream()
        .<CellResult>map(
            status -> {
              Member member = requireNonNull(members.get(status.id()));
              return new Result(
                  member.id, member.machines, status.movedIn(), member.scheduler.figures());
            })
        .toList();
  }
}
