package dev.stowage.workloads;

/**
 * What really runs containers. It is called from {@link Workloads#reconcile}, in order: a stop
 * comes before any start that needs its room. It may report back from within a call, or later from
 * any thread, but a call must not wait for another thread's report.
 */
public interface ContainerRuntime {
  /**
   * Begins to start a container, unless it runs already under this id, as it may after a restart.
   * Report {@link Workloads#ready} once it serves, and {@link Workloads#exited} if it ends by
   * itself. An exception counts as its failure.
   */
  void start(Run run);

  /** Stops a container, which may already have gone with its machine. No report is needed. */
  void stop(Run run);

  /** Gives an execution container its new size and share. */
  default void update(Run run) {}
}
