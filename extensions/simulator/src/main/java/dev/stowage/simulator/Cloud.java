package dev.stowage.simulator;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Provisioner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A provisioner whose machines boot on time, and its bill. */
final class Cloud implements Provisioner {
  private static final double HOUR = 3_600_000;

  private record Lease(String type, double pricePerHour, long since) {}

  private final Cluster cluster;
  private final Timeline time;
  private final Log log;
  private final Map<String, Lease> leases = new LinkedHashMap<>();
  private final Set<String> booting = new HashSet<>();
  private final Set<String> usedIds = new HashSet<>();
  private final Map<String, Double> prices = new HashMap<>();
  private double paid;

  final Map<String, Integer> ordered = new TreeMap<>();

  Cloud(Cluster cluster, List<MachineType> types, Timeline time, Log log) {
    this.cluster = cluster;
    this.time = time;
    this.log = log;
    for (MachineStatus machine : cluster.snapshot().machines()) {
      usedIds.add(machine.id());
      types.stream()
          .filter(type -> type.name().equals(machine.label(MachineType.LABEL)))
          .forEach(
              type -> leases.put(machine.id(), new Lease(type.name(), type.pricePerHour(), 0)));
    }
  }

  @Override
  public Optional<String> order(MachineType type) {
    int number = ordered.merge(type.name(), 1, Integer::sum);
    while (!usedIds.add(type.name() + "-" + number)) {
      number++;
    }
    String id = type.name() + "-" + number;
    leases.put(
        id,
        new Lease(type.name(), prices.getOrDefault(type.name(), type.pricePerHour()), time.now));
    booting.add(id);
    log.add(LogEntry.Kind.MACHINE_ADDED, "", id, type.name());
    time.after(
        type.bootTime(),
        () -> {
          cluster.addMachine(type.machine(id));
          booting.remove(id);
        });
    return Optional.of(id);
  }

  void setPrice(String type, double pricePerHour) {
    prices.put(type, pricePerHour);
    leases.replaceAll(
        (id, lease) -> {
          if (!lease.type.equals(type)) {
            return lease;
          }
          paid += costOf(lease, time.now);
          return new Lease(type, pricePerHour, time.now);
        });
  }

  boolean isLeased(String id) {
    return leases.containsKey(id);
  }

  boolean isBooting(String id) {
    return booting.contains(id);
  }

  @Override
  public void release(String machineId) {
    Lease lease = leases.remove(machineId);
    paid += lease == null ? 0 : costOf(lease, time.now);
  }

  double costUntil(long millis) {
    return paid + leases.values().stream().mapToDouble(lease -> costOf(lease, millis)).sum();
  }

  private static double costOf(Lease lease, long until) {
    return lease.pricePerHour * (double) (until - lease.since) / HOUR;
  }
}
