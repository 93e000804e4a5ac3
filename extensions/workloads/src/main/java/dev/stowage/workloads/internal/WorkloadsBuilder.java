package dev.stowage.workloads.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.internal.shared.Durable;
import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.scheduler.internal.shared.Steerable;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks the settings and wires up the controllers. */
public final class WorkloadsBuilder implements Workloads.Builder, Durable.Builder {

  private final Steerable scheduler;
  private final ContainerRuntime runtime;
  private final List<Consumer<Notice>> listeners = new ArrayList<>();
  private long firstPause = 10_000;
  private long longestPause = 300_000;
  private double busyAbove = 0.8;
  private double underUsed = 0.5;
  private long coolDown = 600_000;
  private List<MachineType> types = List.of();
  private @Nullable Provisioner provisioner;
  private @Nullable List<Memo> memos;

  public WorkloadsBuilder(Scheduler scheduler, ContainerRuntime runtime) {
    this.scheduler = Steerable.of(scheduler);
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
    longestPause = Durations.millis("the longest pause", longest, least);
    firstPause = least;
    return this;
  }

  @Override
  public Workloads.Builder busyAbove(double percent) {
    busyAbove = share(percent);
    return this;
  }

  @Override
  public Workloads.Builder autoscaler(List<MachineType> types, Provisioner provisioner) {
    Set<String> names = new HashSet<>();
    types.forEach(
        type -> checkArgument(names.add(type.name()), "two machine types are named %s", type));
    this.types = List.copyOf(types);
    this.provisioner = requireNonNull(provisioner, "provisioner");
    return this;
  }

  @Override
  public Workloads.Builder scaleDown(double percent, Duration coolDown) {
    double share = share(percent);
    this.coolDown = Durations.millis("the cool-down", coolDown, 1);
    underUsed = share;
    return this;
  }

  /** The runtime is told again to start each container that has a machine. */
  @Override
  public void restore(Collection<Memo> memos, long epoch) {
    this.memos = List.copyOf(memos);
  }

  @Override
  public Workloads build() {
    Options options = new Options(firstPause, longestPause, busyAbove, underUsed, coolDown);
    Parts parts =
        new Parts(scheduler, runtime, options, types, List.copyOf(listeners), new Memory(memos));
    return new LockedWorkloads(
        parts, provisioner == null ? null : new Autoscaler(parts, provisioner));
  }

  static double share(double percent) {
    checkArgument(
        percent >= 0 && percent <= 100, "a percentage must be from 0 to 100, not %s", percent);
    return percent / 100;
  }
}
