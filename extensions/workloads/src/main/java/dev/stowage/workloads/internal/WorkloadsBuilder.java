package dev.stowage.workloads.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.internal.records.Durable;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.Workloads;
import dev.stowage.workloads.internal.runtime.Options;
import dev.stowage.workloads.internal.runtime.Shares;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects and checks the settings. */
public final class WorkloadsBuilder implements Workloads.Builder, Durable.Builder {

  private final Scheduler scheduler;
  private final ContainerRuntime runtime;
  private final List<Consumer<Notice>> listeners = new ArrayList<>();
  private Duration firstPause = Duration.ofSeconds(10);
  private Duration longestPause = Duration.ofMinutes(5);
  private double busyAbove = 0.8;
  private double underUsed = 0.5;
  private long coolDown = 600_000;
  private List<MachineType> types = List.of();
  private @Nullable Provisioner provisioner;
  private @Nullable SavedRecords saved;

  public WorkloadsBuilder(Scheduler scheduler, ContainerRuntime runtime) {
    checkArgument(
        !(scheduler instanceof Durable.Facade),
        "this scheduler is a store's; use Store.Builder.workloads");
    this.scheduler = requireNonNull(scheduler, "scheduler");
    this.runtime = requireNonNull(runtime, "runtime");
  }

  @Override
  public Workloads.Builder listener(Consumer<Notice> listener) {
    listeners.add(requireNonNull(listener, "listener"));
    return this;
  }

  @Override
  public Workloads.Builder backOff(Duration first, Duration longest) {
    long least = Durations.millis("the first pause", first, 1);
    longestPause = Duration.ofMillis(Durations.millis("the longest pause", longest, least));
    firstPause = Duration.ofMillis(least);
    return this;
  }

  @Override
  public Workloads.Builder busyAbove(double percent) {
    busyAbove = Shares.ofPercent(percent);
    return this;
  }

  @Override
  public Workloads.Builder autoscaler(List<MachineType> types, Provisioner provisioner) {
    Set<String> names = new HashSet<>();
    types.forEach(
        type -> checkArgument(names.add(type.name()), "two machine types are named %s", type));
    types.forEach(
        type ->
            checkArgument(
                !type.isSpot() || scheduler.control().hasSpotMachines(),
                "%s is a spot type, so build the scheduler with spotMachines(true)",
                type));
    this.types = List.copyOf(types);
    this.provisioner = requireNonNull(provisioner, "provisioner");
    return this;
  }

  @Override
  public Workloads.Builder scaleDown(double percent, Duration coolDown) {
    double share = Shares.ofPercent(percent);
    this.coolDown = Durations.millis("the cool-down", coolDown, 1);
    underUsed = share;
    return this;
  }

  /** The runtime is told again to start each container that has a machine. */
  @Override
  public void restore(SavedRecords saved, long epoch) {
    this.saved = saved;
  }

  @Override
  public Workloads build() {
    Options options = new Options(firstPause, longestPause, busyAbove, underUsed, coolDown, types);
    return new LockedWorkloads(
        scheduler, runtime, provisioner, options, List.copyOf(listeners), saved);
  }
}
