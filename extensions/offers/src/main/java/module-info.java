/** Two-level scheduling: offers of free room to frameworks that choose for themselves. */
module dev.stowage.offers {
  requires transitive dev.stowage.scheduler;
  requires com.google.common;

  exports dev.stowage.offers;
}
