package dev.stowage.spi;

/** Says how good one machine is for one request. */
@FunctionalInterface
public interface Scorer {
  /** Any {@code long}; higher is better. The machine has room for the request. */
  long score(RequestView request, MachineView machine);
}
