/** Replays timed work through the scheduler in virtual time. */
module dev.stowage.simulator {
  requires transitive dev.stowage.scheduler;

  exports dev.stowage.simulator;
}
