/** The contract that every placement policy must keep. */
module dev.stowage.testkit {
  requires transitive dev.stowage.core;
  requires static transitive net.jqwik.api;

  exports dev.stowage.testkit;

  opens dev.stowage.testkit;
}
