package dev.stowage.core.internal.search;

import dev.stowage.core.internal.admission.Admission;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.PlacementPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a policy's best machine. */
public interface Search {
  /** The fastest search that the policy's scope allows. */
  static Search of(PlacementPolicy policy, Ledger ledger) {
    return switch (policy.scope()) {
      case MACHINE -> new IndexSearch(policy, ledger);
      case SHAPE -> new CachedSearch(policy, ledger);
      case ANYTHING -> new Scan(policy, ledger);
    };
  }

  /** The best machine, or null if none can take the request. */
  @Nullable MachineState best(Admission admission);

  /** Drops whatever was remembered, because the policy's scores have changed. */
  void forgetScores();

  /** The best of a few machines, given in id order. */
  static @Nullable MachineState among(
      List<MachineState> machines, PlacementPolicy policy, Ledger ledger, Admission admission) {
    return new Scan(policy, ledger).best(admission, machines.toArray(MachineState[]::new));
  }
}
