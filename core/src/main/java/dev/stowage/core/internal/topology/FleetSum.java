package dev.stowage.core.internal.topology;

import dev.stowage.core.internal.ledger.ChangeLog;
import dev.stowage.core.internal.ledger.Fleet;
import dev.stowage.core.internal.ledger.MachineSet;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Resources;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sum over the fleet of some amounts of each machine. Like an index it catches up only when it
 * is asked, so it costs nothing unless a policy uses it.
 */
final class FleetSum {
  private static final BigInteger MOST = BigInteger.valueOf(Long.MAX_VALUE);

  private final MachineSet machines;
  private final ChangeLog.Reader changes;
  private final Function<MachineState, Resources> amountsOf;

  /** What each slot adds. */
  private final List<Resources> counted = new ArrayList<>();

  /** Exact, so that a sum which has passed a long comes back when its machines go. */
  private final Map<String, BigInteger> sums = new HashMap<>();

  private @Nullable Resources total;

  FleetSum(Fleet fleet, Function<MachineState, Resources> amountsOf) {
    this.machines = fleet.all();
    this.changes = machines.changes().readFromStart();
    this.amountsOf = amountsOf;
  }

  Resources get() {
    while (counted.size() < machines.limit()) {
      counted.add(Resources.NONE);
    }
    changes.catchUp(this::countAgain);
    if (total == null) {
      total = Resources.NONE;
      for (Map.Entry<String, BigInteger> sum : sums.entrySet()) {
        total = total.with(sum.getKey(), sum.getValue().min(MOST).longValueExact());
      }
    }
    return total;
  }

  private void countAgain(int slot) {
    MachineState machine = machines.find(slot);
    Resources now = machine == null ? Resources.NONE : amountsOf.apply(machine);
    // Neither has a negative amount, so the difference cannot overflow.
    Resources gained = now.minus(counted.set(slot, now));
    for (String name : gained.names()) {
      sums.merge(name, BigInteger.valueOf(gained.get(name)), BigInteger::add);
      total = null;
    }
  }
}
