package dev.stowage.spi;

/** Containers counted per domain of one topology key. Takes the machines of the same decision. */
public interface DomainCounts {
  /**
   * A number below the count of domains, which machines share exactly when they share a domain; -1
   * without the key. Which domain has which number means nothing, and may change between decisions.
   */
  int domainOf(MachineView machine);

  /** The count in the machine's domain; 0 for a machine without the key. */
  int countAround(MachineView machine);

  /** The count over all domains. */
  long total();
}
