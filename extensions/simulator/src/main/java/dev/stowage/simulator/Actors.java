package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The runtime of a simulation, whose containers start, fail and work as their {@link Behaviour}
 * says.
 */
final class Actors implements ContainerRuntime {
  private static final long PULLED_PER_MILLI = 100 * Resources.MB / 1000;

  private static final Duration USE_EVERY = Duration.ofMinutes(1);

  private final Cluster cluster;
  private final Timeline time;
  private final Random chance;
  private final Supplier<Workloads> workloads;

  final Map<String, Meter> meters = new TreeMap<>();
  final Map<String, Double> speeds = new HashMap<>();
  private boolean reportsUse;

  Actors(Cluster cluster, Timeline time, long seed, Supplier<Workloads> workloads) {
    this.cluster = cluster;
    this.time = time;
    this.chance = new Random(seed);
    this.workloads = workloads;
  }

  double speedOf(String machineId) {
    return speeds.getOrDefault(machineId, 1.0);
  }

  private Meter meterOf(Run run) {
    return requireNonNull(meters.get(run.workload()));
  }

  @Override
  public void start(Run run) {
    Meter meter = meterOf(run);
    Actor actor = new Actor(run);
    meter.actors.put(run.id(), actor);
    meter.milliCpu += actor.milliCpu();
    reportUse(meter, actor);
    boolean fails = chance.nextDouble() * 100 < meter.behaviour.failurePercent;
    Duration starting =
        meter.behaviour.startTime.plusMillis(missingBytes(meter, actor) / PULLED_PER_MILLI);
    if (meter.isJob()) {
      actor.next = time.after(starting.plus(meter.behaviour.runTime), () -> exit(run, !fails));
    } else {
      actor.next =
          time.after(starting, fails ? () -> exit(run, false) : () -> becomeReady(meter, actor));
    }
  }

  private void reportUse(Meter meter, Actor actor) {
    if (meter.behaviour.usePercent > 0) {
      workloads
          .get()
          .reportUse(
              actor.run.id(),
              Resources.of(
                  Math.round((double) actor.milliCpu() * meter.behaviour.usePercent / 100), 0));
      if (!reportsUse) {
        reportsUse = true;
        time.after(USE_EVERY, this::reportUseAgain);
      }
    }
  }

  /** As a real host does, or policies would take the figures for stale. */
  private void reportUseAgain() {
    reportsUse = false;
    meters
        .values()
        .forEach(meter -> meter.actors.values().forEach(actor -> reportUse(meter, actor)));
  }

  private long missingBytes(Meter meter, Actor actor) {
    if (!(meter.workload instanceof AdaptiveApplication application) || !actor.executes()) {
      return 0;
    }
    Map<String, Long> present =
        cluster.machine(actor.machineId()).map(MachineStatus::images).orElse(Map.of());
    return application.layers().entrySet().stream()
        .filter(layer -> !present.containsKey(layer.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  private void becomeReady(Meter meter, Actor actor) {
    long pulled = missingBytes(meter, actor);
    if (pulled > 0 && meter.workload instanceof AdaptiveApplication application) {
      meter.pulled(application, pulled);
      cluster
          .machine(actor.machineId())
          .ifPresent(
              status -> {
                Machine.Builder machine = status.machine().toBuilder();
                application.layers().forEach(machine::image);
                cluster.updateMachine(machine.build());
              });
    }
    actor.ready = true;
    meter.ready++;
    workloads.get().ready(actor.run.id());
  }

  private void exit(Run run, boolean success) {
    stop(run);
    workloads.get().exited(run.id(), success);
  }

  @Override
  public void stop(Run run) {
    Meter meter = meterOf(run);
    Actor actor = meter.actors.remove(run.id());
    if (actor != null) {
      time.cancel(actor.next);
      meter.milliCpu -= actor.milliCpu();
      meter.ready -= actor.ready ? 1 : 0;
    }
  }

  @Override
  public void update(Run run) {
    Meter meter = meterOf(run);
    Actor actor = meter.actors.get(run.id());
    if (actor != null) {
      meter.milliCpu -= actor.milliCpu();
      actor.run = run;
      meter.milliCpu += actor.milliCpu();
      reportUse(meter, actor);
      reportLater(meter, actor);
    }
  }

  /** One report, a target's time after each change. More would only say the same. */
  void reportLater(Meter meter, Actor actor) {
    if (actor.ready
        && actor.executes()
        && meter.workload instanceof AdaptiveApplication application) {
      time.cancel(actor.next);
      actor.next =
          time.after(
              application.target(),
              () -> {
                double seconds = actor.secondsForShare(application, speedOf(actor.machineId()));
                workloads
                    .get()
                    .reportProgress(
                        actor.run.id(),
                        actor.run.share(),
                        Duration.ofNanos(Math.round(seconds * 1e9)));
              });
    }
  }
}
