package dev.stowage.spi;

import java.util.List;

/** A request that was given a machine. Immutable. */
public interface ContainerView {
  /** What it asked for. */
  RequestView request();

  /** Its machine. */
  String machineId();

  /** The GPU devices that it was given, in ascending order. */
  List<Integer> devices();
}
