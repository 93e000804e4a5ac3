package dev.stowage.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A cluster with its controllers, and a runtime and a cloud that do as a test says. */
final class Host implements ContainerRuntime, Provisioner {
  static final int START_SECONDS = 5;

  final Cluster cluster;
  final Scheduler scheduler;
  final Workloads workloads;
  final Map<ContainerId, Run> running = new LinkedHashMap<>();
  final Set<ContainerId> ready = new HashSet<>();
  final List<String> calls = new ArrayList<>();
  final List<Notice> notices = new ArrayList<>();
  final List<Event> events = new ArrayList<>();
  final Map<String, MachineType> leased = new TreeMap<>();

  Predicate<Run> becomesReady = run -> true;
  Predicate<MachineType> inStock = type -> true;
  boolean boots = true;
  UnaryOperator<Machine> asDelivered = machine -> machine;

  /** Called before a container is stopped. */
  Consumer<Run> beforeStop = run -> {};

  long millis;
  private final NavigableMap<Long, List<Runnable>> due = new TreeMap<>();
  private int orders;

  Host(Machine... machines) {
    this(each -> each, List.of(), machines);
  }

  Host(UnaryOperator<Scheduler.Builder> options, List<MachineType> types, Machine... machines) {
    this(Cluster.of(List.of(machines)), options, types, each -> each);
  }

  Host(
      Cluster cluster,
      UnaryOperator<Scheduler.Builder> options,
      List<MachineType> types,
      UnaryOperator<Workloads.Builder> more) {
    this.cluster = cluster;
    scheduler =
        options
            .apply(
                Scheduler.builder(cluster, () -> Instant.ofEpochMilli(millis))
                    .listener(events::add))
            .build();
    Workloads.Builder builder =
        more.apply(Workloads.builder(scheduler, this).listener(notices::add));
    workloads = (types.isEmpty() ? builder : builder.autoscaler(types, this)).build();
  }

  static Machine machine(String id, int cpus, String... labels) {
    Machine.Builder machine = Machine.builder(id, Resources.ofUnits(cpus, 1024L * cpus));
    Stream.of(labels)
        .forEach(
            label ->
                machine.label(
                    label.substring(0, label.indexOf('=')),
                    label.substring(label.indexOf('=') + 1)));
    return machine.build();
  }

  static Request.Builder request(String name, int cpus) {
    return Request.builder(name, Resources.ofUnits(cpus, 0));
  }

  static Work work(String name, int cpus) {
    return Work.of(request(name, cpus).build());
  }

  @Override
  public void start(Run run) {
    calls.add("start " + run.id().name());
    running.put(run.id(), run);
    later(
        START_SECONDS,
        () -> {
          if (running.containsKey(run.id()) && becomesReady.test(run)) {
            ready.add(run.id());
            workloads.ready(run.id());
          }
        });
  }

  @Override
  public void stop(Run run) {
    beforeStop.accept(run);
    calls.add("stop " + run.id().name());
    running.remove(run.id());
    ready.remove(run.id());
  }

  @Override
  public void update(Run run) {
    running.replace(run.id(), run);
  }

  @Override
  public Optional<String> order(MachineType type) {
    if (!inStock.test(type)) {
      return Optional.empty();
    }
    String id = type.name() + "-" + ++orders;
    leased.put(id, type);
    if (boots) {
      later(
          type.bootTime().toSeconds(),
          () -> cluster.addMachine(asDelivered.apply(type.machine(id))).orThrow());
    }
    return Optional.of(id);
  }

  @Override
  public void release(String machineId) {
    assertThat(cluster.machine(machineId)).isEmpty();
    assertThat(running.values()).noneMatch(run -> run.container().machineId().equals(machineId));
    leased.remove(machineId);
  }

  private void later(long seconds, Runnable action) {
    due.computeIfAbsent(millis + 1000 * seconds, key -> new ArrayList<>()).add(action);
  }

  void exit(String name, boolean success) {
    ContainerId id = run(name).id();
    running.remove(id);
    ready.remove(id);
    workloads.exited(id, success);
  }

  /** Reconciles now, and then just when something happens or it is asked to. */
  void pass(double seconds) {
    long end = millis + Math.round(1000 * seconds);
    for (int wakes = 0; ; wakes++) {
      assertThat(wakes).as("wakes").isLessThan(20_000);
      while (!due.isEmpty() && due.firstKey() <= millis) {
        due.pollFirstEntry().getValue().forEach(Runnable::run);
      }
      workloads.reconcile();
      long next =
          Math.min(
              workloads.nextWake().map(Instant::toEpochMilli).orElse(Long.MAX_VALUE),
              due.isEmpty() ? Long.MAX_VALUE : due.firstKey());
      millis = Math.min(next, end);
      if (next > end) {
        return;
      }
    }
  }

  void apply(Workload workload) {
    workloads.apply(workload);
    pass(60);
  }

  void submit(List<Work> work) {
    assertThat(scheduler.submit(work)).isEmpty();
  }

  Run run(String name) {
    return running.values().stream()
        .filter(run -> run.id().name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  List<String> names() {
    return running.keySet().stream().map(ContainerId::name).toList();
  }

  List<String> machinesOf(String workload) {
    return running.values().stream()
        .filter(run -> run.workload().equals(workload))
        .map(run -> run.container().machineId())
        .toList();
  }

  long readyOf(String workload) {
    return ready.stream().filter(id -> running.get(id).workload().equals(workload)).count();
  }

  WorkloadStatus status(String name) {
    return workloads.status(name).orElseThrow();
  }

  List<String> noticed(Notice.Kind kind) {
    return notices.stream()
        .filter(each -> each.kind() == kind)
        .map(each -> each.subject() + ": " + each.detail())
        .toList();
  }

  List<String> fleet() {
    return leased.values().stream().map(MachineType::name).toList();
  }

  double price() {
    return leased.values().stream().mapToDouble(MachineType::pricePerHour).sum();
  }

  int waiting() {
    return scheduler.figures().queues().get(0).waiting();
  }
}
