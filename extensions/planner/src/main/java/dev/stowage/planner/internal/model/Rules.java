package dev.stowage.planner.internal.model;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the rules that a problem's items hold, and the part that each profile plays in them. */
final class Rules {
  private record Key(Class<? extends Rule> type, Object rule, String topologyKey) {}

  private final Map<Key, Rule> byKey = new LinkedHashMap<>();
  private final Map<String, Domains> domains = new LinkedHashMap<>();
  private final Map<Object, SpreadScope> scopes = new HashMap<>();
  private final List<MachineStatus> machines;
  private final List<BinClass> buyableClasses;

  /** False once some layouts that the ledger would take may count as breaking a rule. */
  boolean exact = true;

  /**
   * @param machines as they are with the items taken off
   * @param buyableClasses the classes that can be bought
   */
  Rules(Collection<Profile> profiles, List<MachineStatus> machines, List<BinClass> buyableClasses) {
    this.machines = machines;
    this.buyableClasses = buyableClasses;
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
    List<BinClass> buyable =
        buyableClasses.stream().filter(type -> couldRunOn(type.example, holder)).toList();
    SpreadScope scope =
        scopes.computeIfAbsent(
            SpreadScope.keyOf(spread, holder, keys, buyable),
            unused ->
                new SpreadScope(
                    spread, holder, keys, domains(spread.topologyKey()), machines, buyable));
    exact &= !scope.endless;
    return new Rule.Even(spread, scope);
  }

  private static boolean couldRunOn(MachineStatus model, Request holder) {
    return !model.free().minus(holder.resources()).anyNegative()
        && model.taints().stream().allMatch(taint -> !taint.forbids() || holder.tolerates(taint));
  }

  private Domains domains(String key) {
    return domains.computeIfAbsent(key, Domains::new);
  }
}
