/** Replays timed work through the scheduler in virtual time. */
module dev.stowage.simulator {
  requires transitive dev.stowage.workloads;
  requires dev.stowage.offers;
  requires dev.stowage.federation;

  exports dev.stowage.simulator;
}
