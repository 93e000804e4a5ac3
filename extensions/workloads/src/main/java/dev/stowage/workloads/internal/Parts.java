package dev.stowage.workloads.internal;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Steerable;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The state that every controller works on. */
final class Parts {
  final Steerable scheduler;
  final Cluster cluster;
  final Options options;
  final Agenda agenda;
  final Outbox outbox;
  final Machines machines;
  final Usage usage;
  final Members members;
  final Mover mover;
  final Memory memory;

  /** What may be ordered. */
  final List<MachineType> types;

  /** The machines that the autoscaler cordoned, and opens again if their moves fail. */
  final Set<String> retiring = new LinkedHashSet<>();

  Parts(
      Steerable scheduler,
      ContainerRuntime runtime,
      Options options,
      List<MachineType> types,
      List<Consumer<Notice>> listeners,
      Memory memory) {
    this.memory = memory;
    this.types = types;
    this.scheduler = scheduler;
    this.cluster = scheduler.cluster();
    this.options = options;
    agenda = new Agenda(scheduler.clock());
    outbox = new Outbox(agenda, listeners);
    usage = new Usage(options.busyAbove());
    machines = new Machines(scheduler, usage);
    members = new Members(scheduler, runtime, agenda, outbox, memory);
    mover = new Mover(scheduler, members, usage, agenda, outbox);
  }

  void setRetiring(String machineId, boolean now) {
    if (now ? retiring.add(machineId) : retiring.remove(machineId)) {
      memory.note(Memory.RETIRING, machineId, () -> now ? Map.of("since", agenda.now()) : Map.of());
    }
  }

  String policyOf(Work work) {
    return work.policy().orElse(scheduler.policy());
  }
}
