/** The capacity ledger, the container state machine and placement. */
module dev.stowage.core {
  requires com.google.common;
  requires transitive dev.stowage.spi;

  exports dev.stowage.core;

  uses dev.stowage.spi.PlacementPolicy;
}
