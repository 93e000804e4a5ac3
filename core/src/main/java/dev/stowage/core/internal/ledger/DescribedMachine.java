package dev.stowage.core.internal.ledger;

import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.spi.ContainerView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Measurement;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** The part of a machine's view that comes straight from its description and its readings. */
public interface DescribedMachine extends MachineView {
  Machine machine();

  Readings readings();

  @Override
  default String id() {
    return machine().id();
  }

  @Override
  default Resources capacity() {
    return machine().capacity();
  }

  @Override
  default Map<String, String> labels() {
    return machine().labels();
  }

  @Override
  default List<Taint> taints() {
    return machine().taints();
  }

  @Override
  default boolean cordoned() {
    return machine().cordoned();
  }

  @Override
  default Map<String, Long> images() {
    return machine().images();
  }

  @Override
  default String gpuModel() {
    return machine().gpuModel();
  }

  @Override
  default int gpuCount() {
    return machine().gpuCount();
  }

  @Override
  default OptionalDouble pricePerHour() {
    return machine().pricePerHour();
  }

  @Override
  default OptionalDouble metric(String name) {
    Measurement<Double> measured = readings().metrics().get(name);
    Double value =
        measured == null || measured.isStale() ? machine().metrics().get(name) : measured.value();
    return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
  }

  @Override
  default Optional<Measurement<Resources>> measuredUse() {
    return readings().use();
  }

  @Override
  default Optional<Measurement<Resources>> measuredUse(ContainerView container) {
    return container instanceof Container known
        ? readings().useOf(known.incarnation())
        : Optional.empty();
  }

  @Override
  default Map<String, Measurement<Double>> measuredMetrics() {
    return readings().metrics();
  }
}
