/** Queues, fairness, preemption and machine health over a cluster. */
module dev.stowage.scheduler {
  requires transitive dev.stowage.core;
  requires com.google.common;
  requires HdrHistogram;

  exports dev.stowage.scheduler;
}
