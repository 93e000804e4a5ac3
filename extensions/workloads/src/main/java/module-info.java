/** Controllers over a scheduler: services, jobs, adaptive applications, scaling and rebalancing. */
module dev.stowage.workloads {
  requires transitive dev.stowage.scheduler;
  requires com.cronutils;
  requires com.google.common;

  exports dev.stowage.workloads;
}
