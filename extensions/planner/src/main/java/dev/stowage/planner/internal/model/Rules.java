package dev.stowage.planner.internal.model;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.ContainerView;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the rules that a problem's items hold, and the part that each profile plays in them. */
final class Rules {
  private record Key(Class<? extends Rule> type, Object rule, String topologyKey) {}

  private final Map<Key, Rule> byKey = new LinkedHashMap<>();
  private final Map<String, Domains> domains = new LinkedHashMap<>();
  private final List<MachineStatus> machines;
  private final List<BinClass> offered;

  /** False once some layouts that the ledger would take may count as breaking a rule. */
  boolean exact = true;

  /**
   * @param machines as they are with the items taken off
   * @param offered the classes that can be bought
   */
  Rules(Collection<Profile> profiles, List<MachineStatus> machines, List<BinClass> offered) {
    this.machines = machines;
    this.offered = offered;
    Map<Profile, Set<Rule>> held = new HashMap<>();
    profiles.forEach(profile -> held.put(profile, rulesOf(profile.example)));
    for (Rule rule : byKey.values()) {
      Set<List<Boolean>> parts = new HashSet<>();
      for (Profile profile : profiles) {
        boolean holds = requireNonNull(held.get(profile)).contains(rule);
        boolean matches = rule.selector.matches(profile.example.labels());
        if (holds || matches) {
          profile.roles.add(new Profile.Role(rule, holds, matches));
          parts.add(List.of(holds, matches));
        }
      }
      exact &= isExact(rule, parts);
    }
    if (byKey.values().stream().anyMatch(rule -> !(rule instanceof Rule.Apart))) {
      Map<Map<String, String>, List<Rule>> matching = new HashMap<>();
      machines.forEach(
          machine ->
              machine
                  .containers()
                  .forEach(
                      each ->
                          matching
                              .computeIfAbsent(each.request().labels(), this::matching)
                              .forEach(rule -> rule.countFixed(machine.machine()))));
    }
  }

  /**
   * Where holders and other matches mix, the order of placing can allow more than the counts show.
   */
  private static boolean isExact(Rule rule, Set<List<Boolean>> parts) {
    boolean mixed = parts.contains(List.of(false, true));
    if (rule instanceof Rule.Even) {
      return !mixed && parts.size() == 1;
    }
    return rule instanceof Rule.Apart || !parts.contains(List.of(true, true)) || parts.size() == 1;
  }

  /**
   * The first member of a gang that must share a domain would otherwise choose it for itself alone.
   */
  void ruleOutSmallDomains(Problem problem) {
    ListMultimap<Rule.Together, Kind> holders =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (Kind kind : problem.kinds) {
      for (Profile.Role role : kind.profile.roles) {
        if (role.holds() && role.rule() instanceof Rule.Together rule) {
          holders.put(rule, kind);
        }
      }
    }
    Multimaps.asMap(holders)
        .forEach(
            (rule, kinds) -> {
              if (problem.isOneGang(kinds)) {
                rule.tooSmall.addAll(DomainRoom.tooSmall(problem, rule.domains, kinds));
              }
            });
  }

  private List<Rule> matching(Map<String, String> labels) {
    return byKey.values().stream().filter(rule -> rule.selector.matches(labels)).toList();
  }

  /** Takes in the daemons of a machine that could be bought. */
  void countDaemons(Machine machine, List<Request> daemons) {
    daemons.forEach(
        daemon ->
            matching(daemon.labels()).stream()
                .filter(Rule.Together.class::isInstance)
                .forEach(rule -> rule.countFixed(machine)));
  }

  private Set<Rule> rulesOf(Request request) {
    Set<Rule> rules = new HashSet<>();
    List<Affinity> required = request.affinities().stream().filter(Affinity::required).toList();
    // One and the same container must meet all of a request's affinities.
    Selector all =
        required.stream()
            .filter(each -> !each.apart())
            .map(Affinity::containers)
            .distinct()
            .reduce(Selector.ALL, Selector::and);
    for (Affinity affinity : required) {
      String key = affinity.topologyKey();
      rules.add(
          affinity.apart()
              ? byKey.computeIfAbsent(
                  new Key(Rule.Apart.class, affinity.containers(), key),
                  unused -> new Rule.Apart(affinity.containers(), domains(key)))
              : byKey.computeIfAbsent(
                  new Key(Rule.Together.class, all, key),
                  unused -> new Rule.Together(all, domains(key))));
    }
    List<Spread> spreads = request.spreads().stream().filter(Spread::required).toList();
    List<String> keys = spreads.stream().map(Spread::topologyKey).toList();
    for (Spread spread : spreads) {
      List<Object> identity =
          List.of(
              spread,
              keys,
              request.machineSelector(),
              spread.honorsTaints() ? request.tolerations() : List.of());
      rules.add(
          byKey.computeIfAbsent(
              new Key(Rule.Even.class, identity, spread.topologyKey()),
              unused -> even(spread, request, keys)));
    }
    return rules;
  }

  private Rule even(Spread spread, Request holder, List<String> keys) {
    Predicate<Machine> counted =
        machine ->
            keys.stream().allMatch(key -> Domains.valueOf(machine, key) != null)
                && spread.counts(holder, new Bare(machine));
    Rule.Even rule = new Rule.Even(spread, domains(spread.topologyKey()), counted);
    machines.forEach(machine -> rule.consider(machine.machine()));
    for (BinClass type : offered) {
      Machine model = type.example.machine();
      boolean couldRunThere =
          !type.example.free().minus(holder.resources()).anyNegative()
              && model.taints().stream()
                  .allMatch(taint -> !taint.forbids() || holder.tolerates(taint));
      if (couldRunThere && rule.consider(model)) {
        Machine another = requireNonNull(type.offer).machine(model.id() + "'");
        rule.endless |=
            !Objects.equals(
                Domains.valueOf(model, spread.topologyKey()),
                Domains.valueOf(another, spread.topologyKey()));
      }
    }
    exact &= !rule.endless;
    return rule;
  }

  private Domains domains(String key) {
    return domains.computeIfAbsent(key, Domains::new);
  }

  /** A machine with nothing on it, for a spread to look at its labels and taints. */
  private record Bare(Machine machine) implements MachineView {
    @Override
    public String id() {
      return machine.id();
    }

    @Override
    public Resources capacity() {
      return machine.capacity();
    }

    @Override
    public Resources free() {
      return machine.capacity();
    }

    @Override
    public Resources estimatedUse() {
      return Resources.NONE;
    }

    @Override
    public Map<String, String> labels() {
      return machine.labels();
    }

    @Override
    public List<Taint> taints() {
      return machine.taints();
    }

    @Override
    public boolean cordoned() {
      return machine.cordoned();
    }

    @Override
    public Map<String, Long> images() {
      return machine.images();
    }

    @Override
    public String gpuModel() {
      return machine.gpuModel();
    }

    @Override
    public int gpuCount() {
      return machine.gpuCount();
    }

    @Override
    public long freeMilliGpu(int device) {
      return GpuRequest.WHOLE;
    }

    @Override
    public int containerCount() {
      return 0;
    }

    @Override
    public List<ContainerView> containers() {
      return List.of();
    }
  }
}
