package dev.stowage.core.internal.ledger;

import dev.stowage.core.Machine;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.Map;

/** The part of a machine's view that comes straight from its description. */
public interface DescribedMachine extends MachineView {
  Machine machine();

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
}
