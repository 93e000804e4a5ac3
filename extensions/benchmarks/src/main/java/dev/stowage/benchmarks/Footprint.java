package dev.stowage.benchmarks;

import dev.stowage.core.ContainerManager;
import java.lang.ref.Reference;

/** Prints the heap in use with a million running containers, and once they are removed. */
public final class Footprint {
  private static final int MACHINES = 100_000;
  private static final int CONTAINERS = 1_000_000;

  private Footprint() {}

  public static void main(String[] args) {
    System.out.printf("heap limit: %d MB%n", Runtime.getRuntime().maxMemory() >> 20);
    ContainerManager manager = new ContainerManager(Fleet.MIXED.rows(MACHINES));
    report(MACHINES + " machines");
    for (int i = 0; i < CONTAINERS; i++) {
      if (manager
          .assignMachine(
              i & 1, "container-" + i, "registry.example/app-" + i % 1000, 1 + i % 3, 4096)
          .isEmpty()) {
        throw new IllegalStateException("no room for container " + i);
      }
    }
    report(CONTAINERS + " running containers");
    for (int i = 0; i < CONTAINERS; i++) {
      manager.stop("container-" + i);
      manager.remove("container-" + i);
    }
    try {
      report("all removed, both indexes kept");
    } finally {
      Reference.reachabilityFence(manager);
    }
  }

  private static void report(String stage) {
    System.gc();
    System.out.printf(
        "%s: %d MB%n",
        stage, (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20);
  }
}
