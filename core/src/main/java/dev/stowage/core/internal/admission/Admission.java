package dev.stowage.core.internal.admission;

import dev.stowage.core.Reason;
import dev.stowage.core.Request;
import dev.stowage.core.internal.ledger.Ledger;
import dev.stowage.core.internal.ledger.LedgerView;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every hard constraint on one request. Valid until the ledger next changes. */
public final class Admission {
  private final Request request;
  private final long milliCpu;
  private final long memory;
  private final List<NeighbourRule> neighbourRules;

  /** Whether CPU and memory are all that the request can be refused for on an open machine. */
  private final boolean simple;

  private Admission(Request request, List<NeighbourRule> neighbourRules) {
    this.request = request;
    this.neighbourRules = neighbourRules;
    Resources amounts = request.resources();
    milliCpu = amounts.milliCpu();
    memory = amounts.memoryBytes();
    simple =
        neighbourRules.isEmpty()
            && amounts.others().isEmpty()
            && (request.isPlain()
                || (amounts.milliGpu() == 0
                    && request.ports().isEmpty()
                    && request.machineSelector().equals(Selector.ALL)));
  }

  public static Admission of(Request request, Ledger ledger) {
    boolean alone =
        (request.isPlain() || (request.spreads().isEmpty() && request.affinities().isEmpty()))
            && !ledger.census().anyAffinityTowards(request.labels());
    return new Admission(
        request, alone ? List.of() : NeighbourRules.of(request, new LedgerView(ledger)));
  }

  /**
   * Without affinity and spread, for room that will be used only after other containers have gone.
   */
  public static Admission ignoringNeighbours(Request request) {
    return new Admission(request, List.of());
  }

  public Request request() {
    return request;
  }

  /** Whether the answer for a machine changes only when that machine does. */
  public boolean isLocal() {
    return neighbourRules.isEmpty();
  }

  public boolean admits(MachineState machine) {
    return Room.enough(milliCpu, machine.freeMilliCpu())
        && Room.enough(memory, machine.freeMemory())
        && ((simple && machine.openToAll()) || check(machine, null));
  }

  /**
   * Every reason against the machine, the lasting ones first; empty exactly when it {@link
   * #admits}.
   */
  public List<Reason> reasonsAgainst(MachineState machine) {
    List<Reason> reasons = new ArrayList<>(2);
    check(machine, reasons);
    reasons.sort(Comparator.comparing(reason -> !reason.lasting()));
    return Collections.unmodifiableList(reasons);
  }

  /**
   * Whether the machine would do if it were empty, open, and other containers were where needed.
   */
  public boolean couldEverAdmit(MachineState machine) {
    return Room.wouldFitEmpty(request, machine.machine())
        && Suitability.check(request, machine, null)
        && neighbourRules.stream().allMatch(rule -> rule.couldEverAdmit(machine));
  }

  private boolean check(MachineState machine, @Nullable List<Reason> why) {
    boolean admitted = Suitability.check(request, machine, why);
    if (machine.cordoned() && !request.toleratesCordon()) {
      admitted = false;
      if (why != null) {
        why.add(Obstacle.of("cordoned", () -> "is cordoned"));
      }
    }
    if (admitted || why != null) {
      admitted &= Room.check(request, machine, why);
    }
    for (int i = 0; i < neighbourRules.size() && (admitted || why != null); i++) {
      NeighbourRule rule = neighbourRules.get(i);
      if (!rule.admits(machine)) {
        admitted = false;
        if (why != null) {
          why.add(rule.reasonAgainst(machine));
        }
      }
    }
    return admitted;
  }
}
