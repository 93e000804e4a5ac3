/** Controllers over a scheduler: services, jobs, adaptive applications, scaling and rebalancing. */
@SuppressWarnings("module") // The modules that it shares with are compiled later.
module dev.stowage.workloads {
  requires transitive dev.stowage.scheduler;
  requires transitive dev.stowage.planner;
  requires com.cronutils;
  requires com.google.common;

  exports dev.stowage.workloads;
  exports dev.stowage.workloads.internal.records to
      dev.stowage.store;
  exports dev.stowage.workloads.internal.shared to
      dev.stowage.formats,
      dev.stowage.simulator;
}
