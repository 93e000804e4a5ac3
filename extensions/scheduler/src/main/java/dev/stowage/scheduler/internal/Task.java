package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import org.jspecify.annotations.Nullable;

/** One container's worth of work, from its submission until it ends. */
final class Task {
  final Work work;
  final Job job;
  final String policy;

  /** The work's request as the cluster books it. */
  final Request booked;

  /** What is asked of the cluster, which for a while may rule out a machine that failed it. */
  Request request;

  Resources amounts;
  @Nullable Run run;
  @Nullable Container hold;

  /** The run that was lost, while the task waits and its machine may still turn up with it. */
  @Nullable Container lost;

  /** Whether that run was evicted, and so must not carry on. */
  boolean evicted;

  /** Its place among the submissions. */
  long number;

  private boolean disrupted;

  Task(Work work, Request booked, String policy, Job job) {
    this.work = work;
    this.booked = booked;
    this.request = booked;
    this.amounts = Dimension.only(booked.resources());
    this.policy = policy;
    this.job = job;
  }

  String name() {
    return work.name();
  }

  /** The name's is at hand, where the first identity hash of an object is a call into the VM. */
  @Override
  public int hashCode() {
    return name().hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  Run run() {
    return requireNonNull(run);
  }

  boolean isDisrupted() {
    return disrupted;
  }

  /** Counts it against its application's disruption budget, or stops doing so. */
  void setDisrupted(boolean now) {
    job.app.disrupted += Boolean.compare(now, disrupted);
    disrupted = now;
  }

  /** What the ledger and the policy go by: everything but the name. */
  Need need() {
    return new Need(Books.shapeOf(request), policy);
  }

  record Need(Request request, String policy) {}

  /** A task's stay on one machine. */
  static final class Run {
    /** As it was placed, which is how the host and the machine know it. */
    final Container placed;

    final Node node;
    final long endsBy;

    /** The ledger's record, whose incarnation is a later one if the run was lost and recovered. */
    Container record;

    boolean confirmed;
    long lastReport;
    @Nullable Resources measuredUse;

    Run(Container placed, Container record, Node node, long endsBy) {
      this.placed = placed;
      this.record = record;
      this.node = node;
      this.endsBy = endsBy;
    }
  }
}
