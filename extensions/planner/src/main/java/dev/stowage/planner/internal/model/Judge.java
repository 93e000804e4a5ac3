package dev.stowage.planner.internal.model;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** Puts to the ledger the questions that do not depend on where the other items are. */
final class Judge {
  private final Cluster cluster;
  private final BiPredicate<Request, Machine> allows;
  private final Map<String, Boolean> mayVeto = new HashMap<>();

  /** Pairs of an item and a bin. */
  private final Set<Long> refused = new HashSet<>();

  /**
   * Whether a veto has been met. It may not hold once other items are there, so nothing is proven
   * after that.
   */
  boolean metAVeto;

  /**
   * Once the what-if has been taken back, a question that was not asked before is left to the
   * replay.
   */
  boolean settled;

  Judge(Cluster cluster, BiPredicate<Request, Machine> allows) {
    this.cluster = cluster;
    this.allows = allows;
  }

  boolean suits(Profile profile, BinClass type) {
    if (!profile.asked.get(type.index)) {
      if (settled) {
        return type.open;
      }
      profile.asked.set(type.index);
      profile.suited.set(
          type.index, type.open && cluster.verdict(profile.probe, type.example.id()).feasible());
    }
    return profile.suited.get(type.index);
  }

  boolean isKnownToRefuse(Item item, Bin bin) {
    return metAVeto && refused.contains(pair(item, bin));
  }

  /** Asks the item's policy about the bin's machine as it is without any items. */
  boolean refuses(Item item, Bin bin) {
    String policy = item.policy;
    boolean refuses =
        !allows.test(item.request, bin.machine())
            || (policy != null
                && mayVeto.computeIfAbsent(policy, cluster::policyMayVeto)
                && cluster
                    .veto(
                        item.request,
                        policy,
                        bin.isNew() ? bin.type.example.id() : bin.machine().id())
                    .isPresent());
    if (refuses) {
      metAVeto = true;
      refused.add(pair(item, bin));
    }
    return refuses;
  }

  private static long pair(Item item, Bin bin) {
    // Spread out, as a long's hash code would fold the two halves together.
    return item.index * 2_147_483_659L + bin.index;
  }
}
