package dev.stowage.scheduler;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A cluster, a clock and a scheduler, driven by hand. */
final class Host {
  final Cluster cluster;
  final Scheduler scheduler;
  final List<Event> events = new ArrayList<>();
  private long millis;

  Host(Machine... machines) {
    this(builder -> builder, machines);
  }

  Host(List<QueueSpec.Builder> queues, Machine... machines) {
    this(builder -> builder.queues(specs(queues)), machines);
  }

  Host(UnaryOperator<Scheduler.Builder> options, Machine... machines) {
    this(options, Cluster.of(List.of(machines)));
  }

  Host(UnaryOperator<Scheduler.Builder> options, Cluster cluster) {
    this.cluster = cluster;
    scheduler =
        options
            .apply(
                Scheduler.builder(cluster, () -> Instant.ofEpochMilli(millis))
                    .listener(events::add))
            .build();
  }

  static List<QueueSpec> specs(List<QueueSpec.Builder> queues) {
    return queues.stream().map(QueueSpec.Builder::build).toList();
  }

  static Machine cpus(String id, int cpus) {
    return Machine.of(id, Resources.ofUnits(cpus, 0));
  }

  static Machine gpus(String id, int gpus) {
    return Machine.builder(id, Resources.NONE).gpus(gpus, "T4").build();
  }

  static Work.Builder cpu(String name, int cpus) {
    return Work.builder(Request.of(name, Resources.ofUnits(cpus, 0)));
  }

  static Work.Builder limited(String name, int cpus, long seconds) {
    return cpu(name, cpus).timeLimit(ofSeconds(seconds));
  }

  static Instant at(long seconds) {
    return Instant.ofEpochSecond(seconds);
  }

  static Work.Builder gpu(String name, int gpus) {
    return Work.builder(Request.builder(name, Resources.NONE).gpus(GpuRequest.whole(gpus)).build());
  }

  static QueueSpec.Builder queue(String name) {
    return QueueSpec.builder(name);
  }

  static Quota cpuQuota(int cpus) {
    return Quota.of(Resources.ofUnits(cpus, 0));
  }

  static Quota gpuQuota(int gpus) {
    return Quota.NONE.withAmount(Resources.GPU, gpus * 1000L);
  }

  /** Submits at one instant, then schedules. */
  void submit(Work.Builder... work) {
    assertThat(scheduler.submit(Stream.of(work).map(Work.Builder::build).toList())).isEmpty();
    scheduler.schedule();
  }

  void submit(int copies, Work.Builder work) {
    assertThat(scheduler.submit(work.build().copies(copies))).isEmpty();
    scheduler.schedule();
  }

  String rejection(Work.Builder... work) {
    return scheduler.submit(Stream.of(work).map(Work.Builder::build).toList()).orElseThrow().code();
  }

  void finish(String... names) {
    for (String name : names) {
      assertThat(scheduler.finish(id(name))).isTrue();
    }
    scheduler.schedule();
  }

  /** Lets time pass, scheduling just when the scheduler asks to be woken. */
  void passTo(double seconds) {
    long end = Math.round(seconds * 1000);
    for (int wakes = 0;
        scheduler.nextWake().filter(wake -> wake.toEpochMilli() <= end).isPresent();
        wakes++) {
      assertThat(wakes).as("wakes").isLessThan(10_000);
      millis = Math.max(millis, scheduler.nextWake().orElseThrow().toEpochMilli());
      scheduler.schedule();
    }
    millis = end;
  }

  /** Moves the clock, and schedules nothing. */
  void jumpTo(long millis) {
    this.millis = millis;
  }

  /** Passes to just before a time, and there reports that some work has finished. */
  void finishAt(long seconds, String... names) {
    passTo(seconds - 0.001);
    jumpTo(seconds * 1000);
    finish(names);
  }

  /** In seconds, when some work last had an event of a kind. */
  double when(Event.Kind kind, String name) {
    return seconds(kind).get(subjects(kind).lastIndexOf(name));
  }

  long millis() {
    return millis;
  }

  WorkStatus status(String name) {
    return scheduler.status(name).orElseThrow();
  }

  ContainerId id(String name) {
    return ContainerId.of(status(name).container().orElseThrow());
  }

  /** Its machine, or else the code of why it waits. */
  String where(String name) {
    WorkStatus status = status(name);
    return status
        .container()
        .map(Container::machineId)
        .orElseGet(() -> status.waiting().orElseThrow().code());
  }

  List<String> subjects(Event.Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).map(Event::subject).toList();
  }

  List<Double> seconds(Event.Kind kind) {
    return events.stream()
        .filter(event -> event.kind() == kind)
        .map(event -> event.time().toEpochMilli() / 1000.0)
        .toList();
  }

  QueueFigures figures(String queue) {
    return scheduler.figures().queue(queue).orElseThrow();
  }

  Orders beat(Machine machine, ContainerId... running) {
    return scheduler.heartbeat(Heartbeat.of(machine, millis, List.of(running), List.of()));
  }
}
