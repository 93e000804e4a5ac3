package dev.stowage.store.internal;

import static com.google.common.base.Preconditions.checkState;

import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.internal.records.Durable;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.store.Store;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.Rebalancer;
import dev.stowage.workloads.Workloads;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One term: the engine, rebuilt from what was recovered, behind its facades. */
final class OpenStore implements Store {
  private final Commits commits;
  private final Unwritten unwritten;
  private final Facades facades;
  private final long epoch;
  private final Cluster cluster;
  private @Nullable Scheduler scheduler;
  private @Nullable Workloads workloads;

  /**
   * @param bare a cluster whose journal is {@code unwritten}
   */
  OpenStore(Database database, long epoch, Unwritten unwritten, Cluster bare) {
    this.commits = new Commits(database, unwritten);
    this.unwritten = unwritten;
    this.facades = new Facades(commits);
    this.epoch = epoch;
    this.cluster = facades.of(Cluster.class, bare);
  }

  Scheduler addScheduler(
      Scheduler.Builder builder, Consumer<Scheduler.Builder> options, SavedRecords saved) {
    options.accept(facades.of(Scheduler.Builder.class, builder));
    ((Durable.Builder) builder).restore(saved, epoch);
    Scheduler bare = builder.build();
    unwritten.follow((Durable.OfWork) bare);
    commits.gather(Unwritten.SCHEDULER, (Durable) bare);
    facades.of(Control.class, bare.control());
    scheduler = facades.of(Scheduler.class, bare);
    return bare;
  }

  void addWorkloads(
      Scheduler over,
      ContainerRuntime runtime,
      Consumer<Workloads.Builder> options,
      SavedRecords saved) {
    Workloads.Builder builder =
        Workloads.builder(over, facades.committingFirst(ContainerRuntime.class, runtime));
    options.accept(facades.of(Workloads.Builder.class, builder));
    ((Durable.Builder) builder).restore(saved, epoch);
    Workloads bare = builder.build();
    commits.gather(Unwritten.WORKLOADS, (Durable) bare);
    facades.of(Rebalancer.class, bare.rebalancer());
    workloads = facades.of(Workloads.class, bare);
  }

  @Override
  public Cluster cluster() {
    return cluster;
  }

  @Override
  public Scheduler scheduler() {
    checkState(scheduler != null, "this store was opened without a scheduler");
    return scheduler;
  }

  @Override
  public Workloads workloads() {
    checkState(workloads != null, "this store was opened without workloads");
    return workloads;
  }

  @Override
  public <T> T inOneCommit(Supplier<T> calls) {
    return commits.run(calls::get);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public void close() {
    commits.close();
  }
}
