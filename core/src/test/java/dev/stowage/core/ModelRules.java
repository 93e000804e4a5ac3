package dev.stowage.core;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Spread;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The hard constraints, written the slow and obvious way. */
record ModelRules(Request request, List<ModelMachine> all) {
  boolean admitsAlone(ModelMachine machine) {
    return suits(machine) && (!machine.cordoned() || request.toleratesCordon()) && hasRoom(machine);
  }

  boolean fitsEmpty(ModelMachine machine) {
    return hasRoom(new ModelMachine(machine.machine(), List.of()));
  }

  boolean admits(ModelMachine machine) {
    return admitsAlone(machine)
        && meetsAffinities(machine)
        && requiredSpreads().stream().allMatch(spread -> meets(spread, machine));
  }

  boolean couldEverAdmit(ModelMachine machine) {
    return suits(machine)
        && fitsEmpty(machine)
        && hasSpreadKeys(machine)
        && required(request, false).stream()
            .allMatch(affinity -> machine.label(affinity.topologyKey()) != null);
  }

  boolean suits(ModelMachine machine) {
    return request.machineSelector().matches(machine)
        && machine.taints().stream().allMatch(taint -> !taint.forbids() || request.tolerates(taint))
        && request.gpus().accepts(machine.gpuModel());
  }

  boolean hasRoom(ModelMachine machine) {
    Resources asked = request.resources();
    return asked.names().stream().allMatch(name -> asked.get(name) <= machine.free().get(name))
        && machine.fitting(request).size() >= request.gpus().devices()
        && machine.containerCount() < machine.machine().maxContainers()
        && machine.ports().stream()
            .noneMatch(bound -> request.ports().stream().anyMatch(bound::conflictsWith));
  }

  private boolean meetsAffinities(ModelMachine machine) {
    for (Affinity apart : required(request, true)) {
      if (around(machine, apart.topologyKey())
          .anyMatch(other -> apart.containers().matches(other.labels()))) {
        return false;
      }
    }
    for (ModelMachine host : all) {
      for (Model.Placed other : host.containers()) {
        for (Affinity apart : required(other.request(), true)) {
          if (together(host, machine, apart.topologyKey())
              && apart.containers().matches(request.labels())) {
            return false;
          }
        }
      }
    }
    List<Affinity> wanted = required(request, false);
    Predicate<Request> meetsAll =
        other -> wanted.stream().allMatch(each -> each.containers().matches(other.labels()));
    boolean first =
        meetsAll.test(request)
            && wanted.stream()
                .noneMatch(
                    each ->
                        all.stream()
                            .flatMap(host -> around(host, each.topologyKey()))
                            .anyMatch(meetsAll));
    return wanted.stream()
        .allMatch(
            each ->
                first
                    ? machine.label(each.topologyKey()) != null
                    : around(machine, each.topologyKey()).anyMatch(meetsAll));
  }

  private boolean meets(Spread spread, ModelMachine machine) {
    Map<String, Long> counts = new HashMap<>();
    for (ModelMachine host : all) {
      if (hasSpreadKeys(host) && spread.counts(request, host)) {
        long count =
            host.containers().stream()
                .filter(each -> spread.containers().matches(each.request().labels()))
                .count();
        counts.merge(host.label(spread.topologyKey()), count, Long::sum);
      }
    }
    long fewest = counts.size() < spread.minDomains() ? 0 : Collections.min(counts.values());
    long after =
        counts.getOrDefault(machine.label(spread.topologyKey()), 0L)
            + (spread.containers().matches(request.labels()) ? 1 : 0);
    return hasSpreadKeys(machine) && after - fewest <= spread.maxSkew();
  }

  private boolean hasSpreadKeys(ModelMachine machine) {
    return requiredSpreads().stream()
        .allMatch(spread -> machine.label(spread.topologyKey()) != null);
  }

  private List<Spread> requiredSpreads() {
    return request.spreads().stream().filter(Spread::required).toList();
  }

  private static List<Affinity> required(Request of, boolean apart) {
    return of.affinities().stream()
        .filter(each -> each.required() && each.apart() == apart)
        .toList();
  }

  private Stream<Request> around(ModelMachine machine, String key) {
    return all.stream()
        .filter(host -> together(host, machine, key))
        .flatMap(host -> host.containers().stream())
        .map(Model.Placed::request);
  }

  private static boolean together(ModelMachine one, ModelMachine other, String key) {
    return one.label(key) != null && one.label(key).equals(other.label(key));
  }
}
