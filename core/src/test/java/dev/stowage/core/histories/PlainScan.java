package dev.stowage.core.histories;

import com.google.common.primitives.Longs;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** One decision, made by asking every machine of a {@link PlainCluster} in id order. */
final class PlainScan {
  private final Request request;
  private final PlainCluster cluster;
  private final List<String> neededKeys = new ArrayList<>();
  private final List<Predicate<MachineView>> neighbourRules = new ArrayList<>();

  PlainScan(Request request, PlainCluster cluster) {
    this.request = request;
    this.cluster = cluster;
    addSpreads();
    addAffinities();
    cluster
        .affinitiesTowards(request)
        .forEach(
            (affinity, holders) -> {
              if (affinity.required() && affinity.apart()) {
                neighbourRules.add(machine -> holders.countAround(machine) == 0);
              }
            });
  }

  private void addSpreads() {
    List<Spread> spreads = request.spreads().stream().filter(Spread::required).toList();
    List<String> keys = spreads.stream().map(Spread::topologyKey).toList();
    neededKeys.addAll(keys);
    for (Spread spread : spreads) {
      Predicate<MachineView> counted =
          machine -> hasAll(machine, keys) && spread.counts(request, machine);
      DomainCounts counts = cluster.count(spread.containers(), spread.topologyKey(), counted);
      Set<String> domains = new HashSet<>();
      int least = Integer.MAX_VALUE;
      for (PlainMachine machine : cluster.all()) {
        if (!domains.contains(machine.label(spread.topologyKey())) && counted.test(machine)) {
          domains.add(machine.label(spread.topologyKey()));
          least = Math.min(least, counts.countAround(machine));
        }
        if (least == 0) {
          break;
        }
      }
      int self = spread.containers().matches(request.labels()) ? 1 : 0;
      int most = (domains.size() < spread.minDomains() ? 0 : least) + spread.maxSkew() - self;
      neighbourRules.add(machine -> counts.countAround(machine) <= most);
    }
  }

  private void addAffinities() {
    List<Affinity> with = new ArrayList<>();
    for (Affinity affinity : request.affinities()) {
      if (affinity.required() && affinity.apart()) {
        DomainCounts shunned = cluster.count(affinity.containers(), affinity.topologyKey());
        neighbourRules.add(machine -> shunned.countAround(machine) == 0);
      } else if (affinity.required()) {
        with.add(affinity);
        neededKeys.add(affinity.topologyKey());
      }
    }
    Selector all = with.stream().map(Affinity::containers).reduce(Selector.ALL, Selector::and);
    List<DomainCounts> wanted =
        with.stream().map(each -> cluster.count(all, each.topologyKey())).toList();
    if (!all.matches(request.labels()) || wanted.stream().anyMatch(counts -> counts.total() > 0)) {
      wanted.forEach(counts -> neighbourRules.add(machine -> counts.countAround(machine) > 0));
    }
  }

  private static boolean hasAll(MachineView machine, List<String> keys) {
    for (String key : keys) {
      if (machine.label(key) == null) {
        return false;
      }
    }
    return true;
  }

  boolean admits(PlainMachine machine) {
    if (!covers(machine.free())
        || !suits(machine)
        || (machine.cordoned() && !request.toleratesCordon())
        || machine.containerCount() >= machine.maxContainers()) {
      return false;
    }
    for (Predicate<MachineView> rule : neighbourRules) {
      if (!rule.test(machine)) {
        return false;
      }
    }
    return hasDevices(machine) && hasPorts(machine);
  }

  boolean couldEverAdmit(PlainMachine machine) {
    return covers(machine.capacity()) && suits(machine) && machine.maxContainers() > 0;
  }

  private boolean suits(PlainMachine machine) {
    return request.machineSelector().matches(machine)
        && (machine.taints().isEmpty()
            || machine.taints().stream()
                .allMatch(taint -> !taint.forbids() || request.tolerates(taint)))
        && (request.gpus().devices() == 0 || request.gpus().accepts(machine.gpuModel()))
        && hasAll(machine, neededKeys);
  }

  private boolean covers(Resources room) {
    Resources asked = request.resources();
    return asked.milliCpu() <= Math.max(0, room.milliCpu())
        && asked.memoryBytes() <= Math.max(0, room.memoryBytes())
        && asked.milliGpu() <= Math.max(0, room.milliGpu())
        && (asked.others().isEmpty()
            || asked.others().keySet().stream()
                .allMatch(name -> asked.get(name) <= room.get(name)));
  }

  private boolean hasDevices(PlainMachine machine) {
    int missing = request.gpus().devices();
    for (int device = 0; missing > 0 && device < machine.gpuCount(); device++) {
      missing -= machine.freeMilliGpu(device) >= request.gpus().milliPerDevice() ? 1 : 0;
    }
    return missing == 0;
  }

  private boolean hasPorts(PlainMachine machine) {
    return request.ports().isEmpty()
        || machine.ports().stream()
            .noneMatch(bound -> request.ports().stream().anyMatch(bound::conflictsWith));
  }

  /** The id of the policy's best machine among some that are in id order, or "". */
  String best(PlacementPolicy policy, List<PlainMachine> machines) {
    return policy.scope() == ScoreScope.ANYTHING
        ? bestOfSheet(policy, machines)
        : bestByScore(policy, machines);
  }

  /** The costlier tests are spared a machine that would not win anyway. */
  private String bestByScore(PlacementPolicy policy, List<PlainMachine> machines) {
    PlainMachine best = null;
    long bestScore = 0;
    for (PlainMachine machine : machines) {
      if (covers(machine.free())) {
        long score = policy.score(request, machine);
        if ((best == null || score > bestScore) && feasible(policy, machine)) {
          best = machine;
          bestScore = score;
        }
      }
    }
    return best == null ? "" : best.id();
  }

  private boolean feasible(PlacementPolicy policy, PlainMachine machine) {
    return admits(machine) && policy.veto(request, machine).isEmpty();
  }

  private String bestOfSheet(PlacementPolicy policy, List<PlainMachine> machines) {
    List<MachineView> feasible = new ArrayList<>();
    machines.stream().filter(each -> feasible(policy, each)).forEach(feasible::add);
    if (feasible.isEmpty()) {
      return "";
    }
    long[] totals = new long[feasible.size()];
    policy.scoreAll(new Sheet(request, feasible, cluster, (i, score) -> totals[i] += score));
    return feasible.get(Longs.indexOf(totals, Longs.max(totals))).id();
  }

  private interface Totals {
    void add(int index, long score);
  }

  private record Sheet(
      RequestView request, List<MachineView> machines, ClusterView cluster, Totals totals)
      implements ScoreSheet {
    @Override
    public void add(String part, long weight, long[] scores) {
      for (int i = 0; i < scores.length; i++) {
        totals.add(i, weight * scores[i]);
      }
    }
  }
}
