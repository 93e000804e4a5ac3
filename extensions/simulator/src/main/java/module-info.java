/** Replays timed work through the scheduler in virtual time. */
module dev.stowage.simulator {
  requires transitive dev.stowage.workloads;

  exports dev.stowage.simulator;
}
