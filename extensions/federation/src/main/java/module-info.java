/** A router over several schedulers. */
module dev.stowage.federation {
  requires transitive dev.stowage.scheduler;
  requires com.google.common;

  exports dev.stowage.federation;
}
