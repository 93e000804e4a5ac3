package dev.stowage.spi;

/** Says how good one machine is for one request. */
@FunctionalInterface
public interface Scorer {
  /** Any {@code long}; higher is better. Asked only of machines that can take the request. */
  long score(RequestView request, MachineView machine);
}
