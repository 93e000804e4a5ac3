package dev.stowage.core;

import dev.stowage.core.internal.ClusterBuilder;
import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.Measurement;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Selector;
import dev.stowage.spi.UseEstimator;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Machines, the containers on them, and the ledger that keeps each within capacity.
 *
 * <p>Thread-safe and linearizable. It starts no threads and reads no clock, so the same calls give
 * the same answers. An operation that is refused or throws leaves the ledger as it was: {@link
 * IllegalArgumentException} is for bad input, such as an unknown policy, and {@link
 * PolicyException} for a broken policy.
 *
 * <p>Only Stowage implements this, and it may gain methods.
 */
public interface Cluster extends Operations<Outcome> {
  /** A cluster of these machines, with the policies that {@link Policies#discover()} finds. */
  static Cluster of(Collection<Machine> machines) {
    return builder().machines(machines).build();
  }

  /** Starts a cluster. */
  static Builder builder() {
    return new ClusterBuilder();
  }

  /** Checks a plan against the cluster as it is now, and commits it whole or not at all. */
  Outcome commit(Plan plan);

  /**
   * Commits plans in order, each whole or refused by itself, with one write to the {@link Journal}.
   * If anything throws, none takes effect.
   */
  List<Outcome> commitAll(List<Plan> plans);

  /** Tries a plan, with no effect. */
  Trial trial(Plan plan);

  /**
   * Tries steps one by one, with no effect, for a search that decides each from the last. It runs
   * under the cluster's lock. Meanwhile the cluster's questions see what has been pretended, and
   * real changes throw {@link IllegalStateException}.
   */
  <T> T whatIf(Function<WhatIf, T> question);

  /** The request as this cluster would book it: without GPU sharing, a share is a whole device. */
  Request asBooked(Request request);

  /** Where these requests would go if placed one by one, with no effect. */
  default List<Outcome> preview(List<Request> requests, String policy) {
    return whatIf(
        whatIf -> requests.stream().map(request -> whatIf.place(request, policy)).toList());
  }

  /**
   * Asks every machine about a request, with no effect. Whether its name is free is not checked.
   */
  Explanation explain(Request request, String policy);

  /**
   * Asks some machines about a request, as {@link #placeAmong} would, with no effect. It takes time
   * in their number. Unknown ids are passed over.
   */
  Explanation explainAmong(Request request, String policy, Collection<String> machineIds);

  /**
   * Whether room and hard constraints let one machine take a request now, as {@link #placeOn} would
   * find, with no effect. No policy is asked, and whether the name is free is not checked. An
   * unknown machine has the lasting reason {@link ReasonCodes#UNKNOWN_MACHINE}.
   */
  Verdict verdict(Request request, String machineId);

  /**
   * How many copies of a request fit together, with no effect. Machines are filled in id order
   * under the hard constraints and the policy's veto, in time that grows with the answer.
   *
   * @param limit where to stop counting
   */
  int copiesThatFit(Request request, String policy, int limit);

  /** The record of a container, in any state. */
  Optional<Container> container(String name);

  /** A machine and what is on it. */
  Optional<MachineStatus> machine(String id);

  /**
   * A machine's {@linkplain MachineStatus#free free amounts}, in a time that does not grow with
   * what is on it.
   */
  Optional<Resources> free(String machineId);

  /** A machine's {@linkplain MachineStatus#lendable lendable amounts}. */
  Optional<Resources> lendable(String machineId);

  /**
   * The machines that match a selector, in id order. Where the selector needs a label, only the
   * machines that have it are looked at.
   */
  List<MachineStatus> machines(Selector selector);

  /** The whole cluster. Machines that have not changed are shared with the last snapshot. */
  Snapshot snapshot();

  /**
   * Gives a subscriber the cluster as it is, and then the changes of each later commit, with none
   * missed or repeated. That is enough to keep a copy in step while other threads commit.
   *
   * <p>A durable store makes both calls only once what they tell of is durable, which inside a
   * larger commit is after this has returned. There, what either throws goes to the caller of that
   * commit.
   *
   * @param onSnapshot called once, under the cluster's lock and before any change is told. If it
   *     throws, there is no subscription and the caller gets the exception
   * @param onChanges called as a {@linkplain #addListener listener} is
   * @throws IllegalStateException inside a what-if, whose state is not real
   */
  Subscription subscribe(Consumer<Snapshot> onSnapshot, Consumer<List<Change>> onChanges);

  /**
   * Tells a listener of each commit's changes, in commit order. It runs under the cluster's lock
   * once the commit stands, and may call the cluster. What it throws goes to {@link
   * Builder#onListenerFailure}, or on a durable store to the caller, and undoes nothing.
   */
  void addListener(Consumer<List<Change>> listener);

  /** Stops telling a listener. */
  void removeListener(Consumer<List<Change>> listener);

  /**
   * Takes in what a machine has measured, for policies to see. Each figure replaces the last of its
   * kind, unless it is older. One for a container that takes no room on that machine is passed
   * over. Measurements are no part of the ledger: a journal and listeners do not hear of them. But
   * revocable containers that no longer fit are stopped, which is a commit like any other.
   *
   * <p>A report that is later than the cluster's {@linkplain #setTime time} moves that on.
   *
   * @return false if there is no such machine
   * @throws IllegalStateException inside a what-if
   */
  boolean report(Measurements measurements);

  /**
   * Says what the time is, so that old measurements become {@linkplain Measurement#isStale stale}
   * even if no machine reports. A scheduler calls this at each round. A stale figure stays so if
   * the time goes back.
   *
   * @throws IllegalStateException inside a what-if
   */
  void setTime(Instant now);

  /** A time before which no measurement will become stale; empty if none ever will. */
  Optional<Instant> nextStaleTime();

  /**
   * When {@link #setTime} will next revoke containers, if a shortage of CPU that is being borne
   * lasts until then.
   */
  Optional<Instant> nextRevocationTime();

  /** The latest measured use of a container that takes room, however old. */
  Optional<Measurement<Resources>> measuredUse(String container);

  /**
   * Tells a subscriber the ids of the machines that have reported, or whose figures have become
   * stale. It is called as a {@linkplain #addListener listener} is.
   */
  Subscription subscribeToMeasurements(Consumer<List<String>> onMachines);

  /**
   * The most that a policy has so far been seen to read when it vetoed a request that had
   * {@linkplain Request#terms terms}. It only ever widens. A policy that declares {@link
   * ScoreScope#SHAPE} is taken at its word.
   */
  VetoScope vetoScope(String policy);

  /**
   * The policy with this id or name, which is made ready for use if it was not.
   *
   * @throws IllegalArgumentException if there is none
   */
  PolicyInfo policy(String idOrName);

  /**
   * Whether a policy is a {@link LearningPolicy}, and so hears even of requests that are refused.
   */
  boolean policyLearns(String policy);

  /** Whether a policy has a veto at all. */
  boolean policyMayVeto(String policy);

  /**
   * Why a policy would not let a machine take a request, with no effect. It is empty if it would,
   * or if the machine is unknown or has something else against it, since a veto is asked only after
   * that.
   */
  Optional<String> veto(Request request, String policy, String machineId);

  /** What a {@link LearningPolicy} has learnt here; empty for another kind of policy. */
  Optional<byte[]> savePolicyState(String policy);

  /** Gives a {@link LearningPolicy} a saved state. Another kind of policy is bad input. */
  void restorePolicyState(String policy, byte[] state);

  /** Builds a {@link Cluster}. Not thread-safe. */
  interface Builder {
    /** Adds machines to start with. */
    Builder machines(Collection<Machine> machines);

    /**
     * Starts from another cluster's snapshot, incarnations and measurements included; policies,
     * settings and GPU sharing are this builder's own. A plan {@linkplain Trial#pinned pinned} on
     * the copy can be committed to the original.
     */
    Builder from(Snapshot snapshot);

    /**
     * Starts with containers as a {@link Journal} was told of them, on the {@link #machines}. No
     * policy is asked, and no room is checked.
     *
     * @param lastIncarnation the highest that was ever given, to these or to any that have gone
     */
    Builder restore(Collection<? extends Container> containers, long lastIncarnation);

    /** The policies to choose from, in place of those discovered. */
    Builder policies(Policies policies);

    /** Adds settings for a policy. A key that the policy does not read fails {@link #build}. */
    Builder configure(String policy, Map<String, String> settings);

    /** The seed that policies are given; 0 unless set. */
    Builder seed(long seed);

    /** Tells policies what requests to expect. Without it, those that need a mix learn one. */
    Builder mix(Collection<Request> requests);

    /**
     * Whether containers may share a GPU; true unless set. If not, a share takes a whole device.
     */
    Builder gpuSharing(boolean sharing);

    /**
     * Keeps at most this many records of stopped containers; all of them unless set. A commit that
     * leaves more also forgets those that stopped longest ago, as {@link Operations#remove} would,
     * and the journal and listeners hear of it. A forgotten container cannot be started again.
     * Records that the cluster starts with count as stopped in the order of their incarnations, and
     * are trimmed by its first change.
     */
    Builder maxStoppedRecords(int max);

    /**
     * The age at which a measurement becomes stale, which must be positive; five minutes unless
     * set.
     */
    Builder measurementsStaleAfter(Duration age);

    /**
     * The {@link UseEstimator} that lending goes by, with its settings; {@code recent-peak} unless
     * set. It is one of those that the {@link #policies} know.
     */
    Builder estimator(String name, Map<String, String> settings);

    /**
     * The percentage of a machine's CPU and memory that is kept above the estimate of firm use; 3
     * unless set.
     */
    Builder lendingMargin(double percent);

    /**
     * For how long a firm container must have been measured before any of its room is lent; 30
     * minutes unless set.
     */
    Builder warmUp(Duration time);

    /**
     * For how long a measured shortage of CPU is borne before containers are revoked; a minute
     * unless set.
     */
    Builder cpuShortageGrace(Duration time);

    /** Fills the persist step. It is not told of what the cluster starts with. */
    Builder journal(Journal journal);

    /**
     * Takes what listeners and estimators throw, in place of the thread's uncaught-exception
     * handler.
     */
    Builder onListenerFailure(Consumer<Throwable> handler);

    /**
     * The cluster.
     *
     * @throws IllegalArgumentException for a repeated machine id, a bad setting, or restored
     *     containers that cannot be booked, as when their sums overflow
     * @throws PolicyException if policies cannot be loaded
     */
    Cluster build();
  }
}
