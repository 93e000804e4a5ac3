package dev.stowage.workloads.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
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
    check(cluster, work);
    Buyer buyer = new Buyer(cluster);
    buyer.runAutoscaler(work, types);
    buyer.ordered.keySet().removeIf(id -> cluster.removeMachine(id).isAccepted());
    List<Work> left = work.stream().filter(each -> !isPlaced(each, cluster)).toList();
    return new Bought(
        Collections.unmodifiableMap(buyer.ordered),
        left.stream().map(Work::name).toList(),
        List.copyOf(UnsuitedWork.among(left, types, cluster, buyer.tooLarge)),
        buyer.missingDomains());
  }

  private static void check(Cluster cluster, List<Work> work) {
    Set<String> names = new HashSet<>();
    Multiset<String> members = HashMultiset.create();
    work.forEach(each -> each.gang().ifPresent(members::add));
    for (Work each : work) {
      cluster.policy(UnsuitedWork.policyOf(each));
      checkArgument(
          names.add(each.name()) && !isPlaced(each, cluster),
          "%s: other work, or a container, has this name",
          each.name());
      int given = each.gang().map(members::count).orElse(1);
      checkArgument(
          given == each.gangSize(),
          "%s: its gang has %s members, and %s were given",
          each.name(),
          each.gangSize(),
          given);
    }
  }

  private static boolean isPlaced(Work work, Cluster cluster) {
    return cluster.container(work.name()).filter(each -> each.state().takesRoom()).isPresent();
  }

  /** All that plays a part here. */
  private static Work withoutOtherTerms(Work work) {
    Work.Builder bare = Work.builder(work.request()).policy(UnsuitedWork.policyOf(work));
    work.gang().ifPresent(gang -> bare.gang(gang, work.gangSize()));
    return bare.build();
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
                .submit(withoutOtherTerms(each))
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
