package dev.stowage.core;

import java.util.List;
import java.util.Optional;

/**
 * A cluster at one moment. Equal to another with equal machines and containers, whatever was
 * measured.
 */
public interface Snapshot {
  /** Every machine, in id order. */
  List<MachineStatus> machines();

  /** One machine. */
  Optional<MachineStatus> machine(String id);

  /** Every container, stopped ones too, oldest incarnation first. */
  List<Container> containers();

  /** One container. */
  Optional<Container> container(String name);
}
