package dev.stowage.offers;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkQuery;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster with offers, and a clock that the test moves. */
final class Host {
  /** A framework with a list of tasks, and a way of answering. */
  final class Player implements Framework {
    final Registration registration;
    final List<Work> tasks = new ArrayList<>();
    final List<Offer> got = new ArrayList<>();
    final List<Offer> rescinded = new ArrayList<>();
    final List<Event> events = new ArrayList<>();
    private final String id;
    private int made;
    Duration delay = Duration.ZERO;
    int mostAtOnce = Integer.MAX_VALUE;
    boolean hoards;

    Player(String id, String queue) {
      this.id = id;
      registration = offers.register(Application.of(id, queue), this);
    }

    @CanIgnoreReturnValue
    Player wants(int count, long cpus, long gigabytes) {
      IntStream.range(0, count).forEach(i -> tasks.add(task(id + "-" + made++, cpus, gigabytes)));
      return this;
    }

    @Override
    public void offered(List<Offer> some) {
      got.addAll(some);
      if (!hoards) {
        at(now.plus(delay), () -> answer(some));
      }
    }

    private void answer(List<Offer> some) {
      Map<Work, String> plan = new LinkedHashMap<>(registration.plan(some, tasks, "binpack"));
      plan.keySet().retainAll(plan.keySet().stream().limit(mostAtOnce).toList());
      if (registration.accept(some, plan).isEmpty()) {
        tasks.removeAll(plan.keySet());
      }
    }

    @Override
    public void rescinded(Offer offer) {
      rescinded.add(offer);
    }

    @Override
    public void onEvent(Event event) {
      events.add(event);
    }

    long running() {
      return scheduler.listAll(WorkQuery.ALL.ofApplication(id).inState(WorkState.RUNNING)).count();
    }
  }

  Instant now = Instant.EPOCH;
  final Cluster cluster;
  final Scheduler scheduler;
  final Offers offers;

  /** Null for tasks that never end. */
  Duration taskTime;

  private final NavigableMap<Instant, List<Runnable>> timers = new TreeMap<>();

  Host(List<QueueSpec> queues, int machines, long cpus, long gigabytes) {
    this(queues, machines, cpus, gigabytes, options -> options);
  }

  Host(
      List<QueueSpec> queues,
      int machines,
      long cpus,
      long gigabytes,
      UnaryOperator<Offers.Builder> options) {
    cluster =
        Cluster.of(
            IntStream.range(0, machines)
                .mapToObj(i -> Machine.of("m" + i, size(cpus, gigabytes)))
                .toList());
    scheduler = Scheduler.builder(cluster, () -> now).queues(queues).listener(this::hear).build();
    offers = options.apply(Offers.builder(scheduler)).build();
  }

  static List<QueueSpec> queues(String... names) {
    return Stream.of(names).map(name -> QueueSpec.builder(name).build()).toList();
  }

  static Resources size(long cpus, long gigabytes) {
    return Resources.ofUnits(cpus, 1024 * gigabytes);
  }

  static Work task(String name, long cpus, long gigabytes) {
    return Work.of(Request.of(name, size(cpus, gigabytes)));
  }

  Player add(String id, String queue) {
    return new Player(id, queue);
  }

  void submit(String name, String queue, int copies, long cpus) {
    Work work = Work.builder(Request.of(name, size(cpus, 1))).queue(queue).build();
    scheduler.submit(work.copies(copies)).ifPresent(Rejection::raise);
  }

  private void hear(Event event) {
    if (event.kind() == Event.Kind.STARTED && taskTime != null) {
      ContainerId id = ContainerId.of(event.container().orElseThrow());
      // Staggered, so that room frees a little at a time.
      at(
          now.plus(taskTime).plusMillis(Math.floorMod(id.name().hashCode() * 7919, 9000)),
          () -> scheduler.finish(id));
    }
  }

  void at(Instant time, Runnable action) {
    timers.computeIfAbsent(time, unused -> new ArrayList<>()).add(action);
  }

  void pass(Duration time) {
    Instant end = now.plus(time);
    for (int steps = 0; ; steps++) {
      assertThat(steps).as("steps").isLessThan(100_000);
      while (!timers.isEmpty() && !timers.firstKey().isAfter(now)) {
        timers.pollFirstEntry().getValue().forEach(Runnable::run);
      }
      offers.allocate();
      assertThat(cluster.snapshot().machines()).noneMatch(MachineStatus::overcommitted);
      Instant next =
          Comparators.min(
              offers.nextWake().orElse(Instant.MAX),
              timers.isEmpty() ? Instant.MAX : timers.firstKey());
      if (next.isAfter(end)) {
        now = end;
        return;
      }
      now = Comparators.max(now, next);
    }
  }
}
