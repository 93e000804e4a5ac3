package dev.stowage.cli;

import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.Provisioner;
import dev.stowage.workloads.Run;
import dev.stowage.workloads.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Finds machines for the containers that were refused, by giving them to the autoscaler, whose
 * orders arrive at once.
 */
final class Buyer implements Provisioner {
  /** Past the autoscaler's rest between passes, and so short that nothing cools down. */
  private static final Duration PASS = Duration.ofMinutes(1);

  private static final Duration NEVER = Duration.ofDays(36_500);

  private final Cluster cluster;
  private final Map<String, MachineType> ordered = new LinkedHashMap<>();
  private final Map<String, Integer> lastNumbers = new HashMap<>();
  private final Set<String> tooLarge = new HashSet<>();
  private Instant now = Instant.EPOCH;

  private Buyer(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Adds machines to the cluster, and places on them as many of the containers as it can. */
  static Purchase buyFor(Inputs.Loaded input, List<MachineType> types, Consumer<String> warnings) {
    Cluster cluster = input.cluster();
    List<Inputs.Waiting> refused = unplaced(input);
    List<MachineType> offers = types.stream().map(type -> onOffer(type, input)).toList();
    Buyer buyer = new Buyer(cluster);
    buyer.runAutoscaler(refused, offers);
    buyer.ordered.keySet().removeIf(id -> cluster.removeMachine(id).isAccepted());
    List<Inputs.Waiting> left = unplaced(input);
    buyer.warnOfMissingDomains(warnings);
    return Purchase.of(
        buyer.ordered,
        refused.size() - left.size(),
        left.size(),
        Unsuited.among(left, offers, cluster, buyer.tooLarge));
  }

  private static List<Inputs.Waiting> unplaced(Inputs.Loaded input) {
    return input.waiting().stream()
        .filter(each -> input.cluster().container(each.request().name()).isEmpty())
        .toList();
  }

  /** Without the label, nothing keeps replicas apart here; the real machine would have it. */
  private void warnOfMissingDomains(Consumer<String> warnings) {
    Map<String, String> typeByKey = new TreeMap<>();
    ordered.forEach(
        (id, type) -> {
          MachineStatus machine = cluster.machine(id).orElseThrow();
          machine.containers().stream()
              .flatMap(each -> each.request().affinities().stream())
              .filter(each -> each.required() && machine.label(each.topologyKey()) == null)
              .forEach(each -> typeByKey.putIfAbsent(each.topologyKey(), type.name()));
        });
    typeByKey.forEach(
        (key, type) ->
            warnings.accept(
                "type %s has no label %s, so containers that must keep apart by it may be put together"
                    .formatted(type, key)));
  }

  private static MachineType onOffer(MachineType type, Inputs.Loaded input) {
    return MachineType.of(input.asNew().apply(type.model()), type.pricePerHour())
        .withMax(type.max());
  }

  private void runAutoscaler(List<Inputs.Waiting> refused, List<MachineType> types) {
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
                .submit(Work.builder(each.request()).policy(each.policy()).build())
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
