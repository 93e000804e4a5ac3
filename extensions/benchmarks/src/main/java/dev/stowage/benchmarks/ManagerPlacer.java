package dev.stowage.benchmarks;

import dev.stowage.core.ContainerManager;

/** Stowage, through {@link ContainerManager}. */
record ManagerPlacer(ContainerManager manager) implements Placer {
  @Override
  public String assign(int criteria, String name, int cpu, int memoryMb) {
    return manager.assignMachine(criteria, name, "registry.example/app:1", cpu, memoryMb);
  }

  @Override
  public void stop(String name) {
    manager.stop(name);
  }
}
