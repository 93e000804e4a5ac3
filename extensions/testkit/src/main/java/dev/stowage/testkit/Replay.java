package dev.stowage.testkit;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Outcome;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyException;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.spi.PlacementPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plays a history on a fresh instance of the policy, in one of the ways that must all agree. */
final class Replay {
  enum Way {
    SCANNED("scoring every machine"),
    AGAIN("a second instance"),
    REVERSED("with the machines listed in reverse"),
    WITH_DRY_RUNS("with a dry run before each placement"),
    RESTORED("with its state saved and restored to a new instance at each step"),
    AS_DECLARED("the fast path");

    final String text;

    Way(String text) {
      this.text = text;
    }
  }

  private final Policies known;
  private final Supplier<PlacementPolicy> factory;

  /** Of the replay under way. Read by the thread that watches for a hang. */
  private volatile List<String> answers = List.of();

  /** What the last replay saw a score read against its word, as a sentence. */
  volatile @Nullable String readOutOfScope;

  Replay(Policies known, Supplier<PlacementPolicy> factory) {
    this.known = known;
    this.factory = factory;
  }

  /** Lets a bad setting come out as one, and not as a policy that cannot be loaded. */
  void checkSettings() {
    requireNonNull(factory.get());
  }

  List<String> answersSoFar() {
    return List.copyOf(answers);
  }

  /** Where each step put its container; empty for a step that the policy has no part in. */
  List<String> play(History history, Way way, boolean audited) throws Breach {
    answers = Collections.synchronizedList(new ArrayList<>());
    readOutOfScope = null;
    Policies policies =
        known.with(
            () ->
                StandIn.of(factory.get(), way != Way.AS_DECLARED, fault -> readOutOfScope = fault));
    List<Machine> machines = new ArrayList<>(history.machines());
    if (way == Way.REVERSED) {
      Collections.reverse(machines);
    }
    Cluster cluster = Cluster.builder().policies(policies).machines(machines).build();
    Set<String> mayBeOver = new HashSet<>();
    for (History.Event event : history.events()) {
      Request request = event.request();
      Outcome outcome;
      try {
        if (request != null && way == Way.WITH_DRY_RUNS) {
          cluster.explain(request, StandIn.NAME);
        } else if (request != null && way == Way.RESTORED) {
          cluster = restored(cluster, policies);
        }
        outcome = event.action().apply(cluster, StandIn.NAME);
      } catch (PolicyException e) {
        throw new Breach(Rule.NEVER_THROWS, answers, misdeed(e), e.getCause());
      }
      if (event.mayOvercommit() != null) {
        mayBeOver.add(event.mayOvercommit());
      }
      if (audited) {
        audit(cluster.snapshot(), mayBeOver);
      }
      answers.add(request == null ? "" : Prose.of(outcome));
    }
    return answersSoFar();
  }

  private static Cluster restored(Cluster cluster, Policies policies) {
    Optional<byte[]> state = cluster.savePolicyState(StandIn.NAME);
    if (state.isEmpty()) {
      return cluster;
    }
    Cluster copy = Cluster.builder().policies(policies).from(cluster.snapshot()).build();
    copy.restorePolicyState(StandIn.NAME, state.get());
    return copy;
  }

  private void audit(Snapshot snapshot, Set<String> mayBeOver) throws Breach {
    try {
      LedgerAudit.assertBalanced(snapshot);
      snapshot.machines().stream()
          .filter(machine -> !mayBeOver.contains(machine.id()))
          .forEach(LedgerAudit::assertWithinCapacity);
    } catch (AssertionError e) {
      throw new Breach(Rule.WITHIN_CAPACITY, answers, String.valueOf(e.getMessage()), e);
    }
  }

  private static String misdeed(PolicyException failure) {
    // The engine's message starts by naming the stand-in.
    String what =
        "the policy "
            + String.valueOf(failure.getMessage())
                .replaceFirst("^policy " + StandIn.NAME + " \\(.*?\\) ", "");
    Throwable cause = failure.getCause();
    return what + (cause == null ? "" : where(cause.getStackTrace()));
  }

  /** The innermost frame that is neither the JDK's nor the engine's. */
  static String where(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .filter(
            frame ->
                !frame
                    .getClassName()
                    .matches(
                        "(java|jdk|sun|com\\.google\\.common|dev\\.stowage\\.(spi|core))\\..*"))
        .findFirst()
        .filter(frame -> !frame.getClassName().startsWith(StandIn.class.getName()))
        .map(frame -> "\nat " + frame)
        .orElse("");
  }
}
