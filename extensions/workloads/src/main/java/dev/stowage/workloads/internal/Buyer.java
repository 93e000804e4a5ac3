package dev.stowage.workloads.internal;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.Purchase;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds machines for some work by giving it to the autoscaler, whose orders arrive at once. */
public final class Buyer implements Provisioner {
  /** Past the autoscaler's rest between passes, and so short that nothing cools down. */
  private static final Duration PASS = Duration.ofMinutes(1);

  private static final Duration NEVER = Duration.ofDays(36_500);

  private record Bought(
      Map<String, MachineType> machines,
      List<String> refused,
      List<Purchase.Unsuited> unsuited,
      List<String> warnings)
      implements Purchase {}

  private final Cluster cluster;
  private final Map<String, MachineType> ordered = new LinkedHashMap<>();
  private final Map<String, Integer> lastNumbers = new HashMap<>();
  private final Set<String> tooLarge = new HashSet<>();
  private Instant now = Instant.EPOCH;

  private Buyer(Cluster cluster) {
    this.cluster = cluster;
  }

  public static Purchase buy(Cluster cluster, List<Work> work, List<MachineType> types) {
    work.forEach(each -> cluster.policy(UnsuitedWork.policyOf(each)));
    Buyer buyer = new Buyer(cluster);
    buyer.runAutoscaler(buyer.unplaced(work), types);
    buyer.ordered.keySet().removeIf(id -> cluster.removeMachine(id).isAccepted());
    List<Work> left = buyer.unplaced(work);
    return new Bought(
        Collections.unmodifiableMap(buyer.ordered),
        left.stream().map(Work::name).toList(),
        List.copyOf(UnsuitedWork.among(left, types, cluster, buyer.tooLarge)),
        buyer.missingDomains());
  }

  private List<Work> unplaced(List<Work> work) {
    return work.stream().filter(each -> cluster.container(each.name()).isEmpty()).toList();
  }

  /** Without the label, nothing keeps replicas apart here; the real machine would have it. */
  private List<String> missingDomains() {
    Map<String, String> typeByKey = new TreeMap<>();
    ordered.forEach(
        (id, type) -> {
          MachineStatus machine = cluster.machine(id).orElseThrow();
          machine.containers().stream()
              .flatMap(each -> each.request().affinities().stream())
              .filter(each -> each.required() && machine.label(each.topologyKey()) == null)
              .forEach(each -> typeByKey.putIfAbsent(each.topologyKey(), type.name()));
        });
    return typeByKey.entrySet().stream()
        .map(
            each ->
                "type %s has no label %s, so containers that must keep apart by it may be put together"
                    .formatted(each.getValue(), each.getKey()))
        .toList();
  }

  private void runAutoscaler(List<Work> refused, List<MachineType> types) {
    Scheduler scheduler =
        Scheduler.builder(cluster, () -> now).preemption(false).holds(false).build();
    Workloads workloads =
        Workloads.builder(scheduler, new NoRuntime())
            .autoscaler(types, this)
            .scaleDown(0, NEVER)
            .build();
    // One that is rejected, as absurdly large, stays refused.
    refused.forEach(
        each ->
            scheduler
                .submit(Work.builder(each.request()).policy(UnsuitedWork.policyOf(each)).build())
                .filter(rejection -> rejection.code().equals("overflow"))
                .ifPresent(rejection -> tooLarge.add(rejection.subject())));
    workloads.reconcile();
    for (int arrived = 0; arrived < ordered.size(); ) {
      ordered.entrySet().stream()
          .skip(arrived)
          .forEach(order -> cluster.addMachine(order.getValue().machine(order.getKey())).orThrow());
      arrived = ordered.size();
      now = now.plus(PASS);
      workloads.reconcile();
    }
  }

  @Override
  public Optional<String> order(MachineType type) {
    String id;
    do {
      id = "new-" + type.name() + "-" + lastNumbers.merge(type.name(), 1, Integer::sum);
    } while (cluster.machine(id).isPresent() || ordered.containsKey(id));
    ordered.put(id, type);
    return Optional.of(id);
  }

  @Override
  public void release(String machineId) {}

  /** It is told only of workloads' containers, and there are none. */
  private static final class NoRuntime implements ContainerRuntime {
    @Override
    public void start(Run run) {}

    @Override
    public void stop(Run run) {}
  }
}
