package dev.stowage.core.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Journal;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.core.internal.admission.Devices;
import dev.stowage.core.internal.ledger.ContainerRecord;
import dev.stowage.core.internal.ledger.FrozenCluster;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.lending.PendingShortages;
import dev.stowage.core.internal.measurement.Historian;
import dev.stowage.core.internal.measurement.LendingRules;
import dev.stowage.core.internal.measurement.Measurer;
import dev.stowage.core.internal.measurement.RecentPeak;
import dev.stowage.core.internal.plan.StoppedLimit;
import dev.stowage.core.internal.policy.CallbackGuard;
import dev.stowage.core.internal.policy.Estimators;
import dev.stowage.core.internal.policy.Outlook;
import dev.stowage.core.internal.policy.PolicyInstances;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.UseEstimator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Wires up a cluster. */
public final class ClusterBuilder implements Cluster.Builder {
  private final List<Machine> machines = new ArrayList<>();
  private final Map<String, Map<String, String>> settings = new LinkedHashMap<>();
  private @Nullable FrozenCluster origin;
  private @Nullable Policies policies;
  private List<Container> restored = List.of();
  private long lastIncarnation;
  private long seed;
  private List<Request> mix = List.of();
  private boolean gpuSharing = true;
  private OptionalInt maxStoppedRecords = OptionalInt.empty();
  private Duration staleAfter = Duration.ofMinutes(5);
  private @Nullable String estimator;
  private Map<String, String> estimatorSettings = Map.of();
  private LendingRules lending = LendingRules.USUAL;
  private @Nullable Journal journal;
  private Consumer<Throwable> onListenerFailure = Listeners::toThread;

  @Override
  public Cluster.Builder machines(Collection<Machine> machines) {
    this.machines.addAll(machines);
    return this;
  }

  @Override
  public Cluster.Builder from(Snapshot snapshot) {
    checkArgument(snapshot instanceof FrozenCluster, "the snapshot must come from a cluster");
    origin = (FrozenCluster) snapshot;
    return this;
  }

  @Override
  public Cluster.Builder restore(Collection<? extends Container> containers, long lastIncarnation) {
    this.restored = List.copyOf(containers);
    this.lastIncarnation = lastIncarnation;
    return this;
  }

  @Override
  public Cluster.Builder policies(Policies policies) {
    this.policies = requireNonNull(policies, "policies");
    return this;
  }

  @Override
  public Cluster.Builder configure(String policy, Map<String, String> settings) {
    this.settings.computeIfAbsent(policy, unused -> new HashMap<>()).putAll(settings);
    return this;
  }

  @Override
  public Cluster.Builder seed(long seed) {
    this.seed = seed;
    return this;
  }

  @Override
  public Cluster.Builder mix(Collection<Request> requests) {
    mix = List.copyOf(requests);
    return this;
  }

  @Override
  public Cluster.Builder gpuSharing(boolean sharing) {
    gpuSharing = sharing;
    return this;
  }

  @Override
  public Cluster.Builder maxStoppedRecords(int max) {
    checkArgument(max >= 0, "the limit on stopped records cannot be negative: %s", max);
    maxStoppedRecords = OptionalInt.of(max);
    return this;
  }

  @Override
  public Cluster.Builder measurementsStaleAfter(Duration age) {
    checkArgument(
        age.compareTo(Duration.ZERO) > 0,
        "the age at which measurements are stale must be positive, not %s",
        age);
    staleAfter = age;
    return this;
  }

  @Override
  public Cluster.Builder estimator(String name, Map<String, String> settings) {
    estimator = requireNonNull(name, "name");
    estimatorSettings = Map.copyOf(settings);
    return this;
  }

  @Override
  public Cluster.Builder lendingMargin(double percent) {
    checkArgument(
        percent >= 0 && percent <= 100, "a margin must be from 0 to 100 percent, not %s", percent);
    lending = new LendingRules(percent / 100, lending.warmUp(), lending.cpuPatience());
    return this;
  }

  @Override
  public Cluster.Builder warmUp(Duration time) {
    lending = new LendingRules(lending.margin(), checked("a warm-up", time), lending.cpuPatience());
    return this;
  }

  @Override
  public Cluster.Builder cpuShortageGrace(Duration time) {
    lending =
        new LendingRules(
            lending.margin(),
            lending.warmUp(),
            checked("the time for which a shortage is borne", time));
    return this;
  }

  private static Duration checked(String what, Duration time) {
    checkArgument(
        !time.isNegative() && time.toDays() <= 365_000,
        "%s must be from 0 to 1,000 years, not %s",
        what,
        time);
    return time;
  }

  @Override
  public Cluster.Builder journal(Journal journal) {
    this.journal = requireNonNull(journal, "journal");
    return this;
  }

  @Override
  public Cluster.Builder onListenerFailure(Consumer<Throwable> handler) {
    onListenerFailure = requireNonNull(handler, "handler");
    return this;
  }

  @Override
  public Cluster build() {
    Ledger ledger = new Ledger();
    Topology topology = Topology.of(ledger);
    if (origin != null) {
      ledger.load(origin);
    }
    // In id order, so that a scan goes through memory in order too.
    for (Machine machine : machines.stream().sorted(Comparator.comparing(Machine::id)).toList()) {
      checkArgument(
          ledger.fleet().find(machine.id()) == null, "machine id %s is repeated", machine.id());
      ledger.putMachine(machine.id(), machine);
    }
    restoreIn(ledger);
    CallbackGuard guard = new CallbackGuard();
    Policies known = policies == null ? Policies.discover() : policies;
    Outlook outlook = new Outlook(seed, mix, gpusByModel(ledger));
    PolicyInstances instances = new PolicyInstances(known, settings, outlook, topology, guard);
    UseEstimator chosen =
        estimator == null
            ? new RecentPeak()
            : Estimators.choose(estimator, known.estimators(), estimatorSettings, outlook);
    return new LockedCluster(
        ledger,
        topology,
        instances,
        guard,
        gpuSharing,
        journal,
        onListenerFailure,
        new Measurer(ledger, staleAfter, new Historian(chosen, lending, guard, onListenerFailure)),
        new PendingShortages(lending.cpuPatience()),
        maxStoppedRecords.isPresent()
            ? new StoppedLimit(maxStoppedRecords.getAsInt(), ledger)
            : null);
  }

  private void restoreIn(Ledger ledger) {
    for (Container each : restored) {
      MachineState machine = ledger.fleet().find(each.machineId());
      if (machine == null
          || ledger.find(each.name()) != null
          || each.incarnation() > lastIncarnation) {
        throw new IllegalArgumentException(
            "container %s is repeated, has no machine, or is later than the last incarnation"
                .formatted(each.name()));
      }
      checkArgument(
          Devices.areDistinctDevices(each.devices()),
          "container %s has the GPU devices %s; they must differ, and be from 0 to %s",
          each.name(),
          each.devices(),
          Machine.MAX_GPUS - 1);
      checkArgument(
          !each.request().revocable()
              || (each.state() != ContainerState.HELD && each.state() != ContainerState.HELD_AHEAD),
          "container %s is revocable, so it cannot be held",
          each.name());
      ContainerRecord container =
          new ContainerRecord(
              each.request(),
              each.machineId(),
              List.copyOf(each.devices()),
              each.state(),
              each.incarnation());
      machine.checkSumsFit(null, container);
      ledger.putContainer(null, container, machine);
    }
    ledger.setLastIncarnation(Math.max(ledger.lastIncarnation(), lastIncarnation));
  }

  private static Map<String, Long> gpusByModel(Ledger ledger) {
    Map<String, Long> counts = new TreeMap<>();
    for (MachineState machine : ledger.fleet().inIdOrder()) {
      if (machine.gpuCount() > 0) {
        counts.merge(machine.gpuModel(), (long) machine.gpuCount(), Long::sum);
      }
    }
    return Collections.unmodifiableMap(counts);
  }
}
