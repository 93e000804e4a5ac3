package dev.stowage.core.internal.policy;

import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.PlacementPolicy;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** One cluster's policies, each made when it is first chosen. */
public final class PolicyInstances {
  private final Policies policies;
  private final Outlook outlook;
  private final Topology topology;
  private final CallbackGuard guard;
  private final Map<PolicyInfo, GuardedPolicy> byInfo = new HashMap<>();
  private final Map<String, GuardedPolicy> byChoice = new HashMap<>();

  /** Policies with settings are made at once, so that a bad setting fails at start-up. */
  public PolicyInstances(
      Policies policies,
      Map<String, Map<String, String>> settings,
      Outlook outlook,
      Topology topology,
      CallbackGuard guard) {
    this.policies = policies;
    this.outlook = outlook;
    this.topology = topology;
    this.guard = guard;
    // One policy may have been configured both by id and by name.
    Map<PolicyInfo, Map<String, String>> merged = new LinkedHashMap<>();
    settings.forEach(
        (choice, values) ->
            merged.computeIfAbsent(policies.get(choice), unused -> new HashMap<>()).putAll(values));
    merged.forEach((info, values) -> byInfo.put(info, make(info, values)));
  }

  public GuardedPolicy get(String idOrName) {
    GuardedPolicy policy = byChoice.get(idOrName);
    if (policy == null) {
      policy = byInfo.computeIfAbsent(policies.get(idOrName), info -> make(info, Map.of()));
      byChoice.put(idOrName, policy);
    }
    return policy;
  }

  private GuardedPolicy make(PolicyInfo info, Map<String, String> settings) {
    PlacementPolicy policy;
    guard.enter();
    try {
      policy = ((PolicyFactory) info).newInstance(settings, outlook);
    } finally {
      guard.exit();
    }
    return new GuardedPolicy(info, policy, topology, guard);
  }
}
