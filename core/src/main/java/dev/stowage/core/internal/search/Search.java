package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.core.internal.topology.Topology;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.ScoreScope;
import org.jspecify.annotations.Nullable;

/** Finds a policy's best machine. */
public interface Search {
  /** The fastest search that the policy's scope and parts allow. */
  static Search of(PlacementPolicy policy, Scan scan, Topology topology) {
    if (policy.scope() == ScoreScope.MACHINE) {
      return new IndexedSearch(new MachineRankings(policy, topology), scan, topology);
    }
    ScoreTables tables = new ScoreTables(policy, scan.parts(), topology);
    return tables.cacheAnything() ? new IndexedSearch(tables, scan, topology) : scan;
  }

  /** The best machine, or null if none can take the request. */
  @Nullable MachineState best(Admission admission);

  /** Drops whatever was remembered, because the policy's scores have changed. */
  void forgetScores();
}
