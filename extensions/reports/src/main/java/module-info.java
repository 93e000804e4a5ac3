/** Pages with charts, of simulations and of comparisons of policies. */
module dev.stowage.reports {
  requires transitive dev.stowage.simulator;
  requires com.google.common;
  requires tools.jackson.databind;

  exports dev.stowage.reports;

  opens dev.stowage.reports.internal to
      tools.jackson.databind;
}
