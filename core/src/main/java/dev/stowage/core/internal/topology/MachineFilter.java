package dev.stowage.core.internal.topology;

import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.core.internal.ledger.MachineState;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A test of a machine's description, as a value, so that requests which ask the same share an
 * index.
 *
 * @param tolerations what the machine's taints need; null to let any taint pass
 * @param cordoned whether a cordoned machine passes
 * @param gpuModels the models of which its GPUs must be, if it has any; empty for any
 */
public record MachineFilter(
    Selector selector,
    @Nullable List<Toleration> tolerations,
    boolean cordoned,
    List<String> gpuModels) {
  public static final MachineFilter ALL = new MachineFilter(Selector.ALL, null, true, List.of());

  public static MachineFilter matching(Selector selector) {
    return ALL.and(selector);
  }

  /** The machines that would take a request, given room and the right neighbours. */
  public static MachineFilter suiting(Request request) {
    return new MachineFilter(
        request.machineSelector(),
        request.tolerations(),
        request.toleratesCordon(),
        request.gpus().models());
  }

  /** The machines that a request's spread counts, as by {@link Spread#counts}. */
  public static MachineFilter countedBy(Spread spread, Request request) {
    Selector selector = spread.ignoresMachineSelector() ? Selector.ALL : request.machineSelector();
    return spread.honorsTaints()
        ? new MachineFilter(selector, request.tolerations(), true, List.of())
        : matching(selector);
  }

  /** The same as {@code equals(ALL)}, but quick enough for every placement. */
  public boolean isAll() {
    return tolerations == null && cordoned && gpuModels.isEmpty() && selector.equals(Selector.ALL);
  }

  public MachineFilter and(Selector more) {
    return more.equals(Selector.ALL)
        ? this
        : new MachineFilter(selector.and(more), tolerations, cordoned, gpuModels);
  }

  public boolean matches(MachineState machine) {
    return selector.matches(machine)
        && (machine.unrestricted() || passesRestrictions(machine))
        && (gpuModels.isEmpty()
            || machine.gpuCount() == 0
            || gpuModels.contains(machine.gpuModel()));
  }

  private boolean passesRestrictions(MachineState machine) {
    if (tolerations != null) {
      for (Taint taint : machine.taints()) {
        if (taint.forbids() && tolerations.stream().noneMatch(each -> each.tolerates(taint))) {
          return false;
        }
      }
    }
    return cordoned || !machine.cordoned();
  }
}
