package dev.stowage.federation;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** A cell's machines with nothing on them, to say what could ever run there. */
final class Fleet {
  static final Fleet NONE = new Fleet(List.of());

  final Resources capacity;
  private final List<Machine> machines;
  private final Supplier<Cluster> empty;

  Fleet(List<Machine> machines) {
    this.machines = machines;
    capacity =
        machines.stream().map(Machine::capacity).reduce(Resources.NONE, Resources::saturatedPlus);
    empty = Suppliers.memoize(() -> Cluster.of(machines));
  }

  boolean has(String machineId) {
    return !machines.isEmpty() && empty.get().free(machineId).isPresent();
  }

  /** False only if it surely could not. A gang of unlike members may pass and still not fit. */
  boolean couldFit(Job job) {
    if (capacity.minus(job.amounts()).anyNegative() || machines.isEmpty()) {
      return false;
    }
    Multiset<RequestShape> shapes = ImmutableMultiset.copyOf(job.kind().shapes());
    return domainsOf(machines, job.kind().within()).stream()
        .anyMatch(
            domain ->
                shapes.elementSet().stream()
                    .allMatch(shape -> holds(alone(shape, domain), shapes.count(shape))));
  }

  private boolean holds(Request request, int copies) {
    return empty.get().copiesThatFit(request, "0", copies) == copies;
  }

  /** The sets of machines within one of which a gang must lie. */
  static List<Selector> domainsOf(List<Machine> machines, Optional<String> label) {
    return label.isEmpty()
        ? List.of(Selector.ALL)
        : machines.stream()
            .map(
                machine ->
                    label.get().equals(MachineView.ID_KEY)
                        ? machine.id()
                        : machine.labels().get(label.get()))
            .filter(Objects::nonNull)
            .distinct()
            .map(value -> Selector.is(label.get(), value))
            .toList();
  }

  /** Without its affinities and spreads, which depend on what else runs. */
  private static Request alone(RequestShape shape, Selector domain) {
    Request whole = shape.named("-");
    Request.Builder request =
        Request.builder("-", whole.resources().with(Resources.GPU, 0))
            .gpus(whole.gpus())
            .require(whole.machineSelector())
            .require(domain)
            .requirements(whole.requirements());
    whole.tolerations().forEach(request::tolerate);
    whole.ports().forEach(request::port);
    return (whole.toleratesCordon() ? request.tolerateCordon() : request).build();
  }
}
