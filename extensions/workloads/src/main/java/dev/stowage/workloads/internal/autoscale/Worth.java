package dev.stowage.workloads.internal.autoscale;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import dev.stowage.workloads.internal.rebalance.Movable;
import dev.stowage.workloads.internal.runtime.Shares;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** What a machine's containers would cost elsewhere, beside what it costs. */
final class Worth {
  /** Other machines replace some only at this share of their price or less. */
  static final double WORTH_REPLACING = 0.9;

  private final MachineOrders orders;

  Worth(MachineOrders orders) {
    this.orders = orders;
  }

  /**
   * Whether it is less full than a share; or the same room costs less than that share of its price
   * in a cheaper type, or clearly less than here in any.
   */
  boolean isWasteful(MachineStatus machine, MachineType own, double underUsed) {
    double used = Shares.reserved(machine);
    double price = orders.priceOf(own);
    Resources reserved = machine.reserved();
    return used < underUsed
        || (underUsed > 0
            && orders.types().stream()
                .filter(
                    type ->
                        reserved.names().stream()
                            .allMatch(name -> type.model().capacity().get(name) > 0))
                .anyMatch(
                    type -> {
                      double there =
                          Shares.of(reserved, type.model().capacity()) * orders.priceOf(type);
                      return (orders.priceOf(type) < price && there < underUsed * price)
                          || (price > 0
                              && there <= WORTH_REPLACING * used * price
                              && type.max() > 0);
                    }));
  }

  /**
   * Not into room that costs more than the machine that it frees, or small work would keep a GPU
   * machine going.
   */
  BiPredicate<Movable, Machine> ofMoving(Map<String, List<Movable>> sources) {
    Map<String, Resources> totals =
        Map.copyOf(
            Maps.transformValues(
                sources,
                containers ->
                    containers.stream()
                        .map(each -> each.record().request().resources())
                        .reduce(Resources.NONE, Resources::plus)));
    return (container, to) -> {
      String from = container.record().machineId();
      MachineType type = orders.typeOf(to);
      return type == null
          || orders.priceOf(type)
                  * Math.min(1, Shares.of(requireNonNull(totals.get(from)), to.capacity()))
              <= orders.priceOf(from);
    };
  }
}
