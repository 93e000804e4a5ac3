package dev.stowage.testkit;

import dev.stowage.testkit.Replay.Way;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Holds one history to the rules, and shrinks it if it breaks one. */
final class Checker {
  /** A policy that is random may agree with itself by luck on a small history. */
  private static final int REPEATS_WHEN_SMALL = 20;

  private static final int SMALL = 4;

  record Failure(History history, Breach breach) {}

  private final Replay replay;
  private final Set<Rule> rules;
  private final Duration timeLimit;

  Checker(Replay replay, Set<Rule> rules, Duration timeLimit) {
    this.replay = replay;
    this.rules = rules;
    this.timeLimit = timeLimit;
  }

  Optional<Failure> smallestFailure(History history) {
    return failure(history).map(this::shrink);
  }

  private Failure shrink(Failure failure) {
    Script script = failure.history.script();
    // Each further try at a hang would leave another thread spinning.
    while (script != null && failure.breach.rule != Rule.FINISHES) {
      Failure smaller = null;
      for (Iterator<Script> candidates = script.smaller().iterator();
          smaller == null && candidates.hasNext(); ) {
        Rule broken = failure.breach.rule;
        smaller =
            failure(candidates.next().history())
                .filter(found -> found.breach.rule == broken || found.breach.rule == Rule.FINISHES)
                .orElse(null);
      }
      if (smaller == null) {
        break;
      }
      failure = smaller;
      script = failure.history.script();
    }
    return failure;
  }

  /** Runs on a thread of its own, which is left behind if the policy hangs. */
  private Optional<Failure> failure(History history) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              check(history);
              return true;
            });
    Thread worker = new Thread(task, "stowage-verify");
    worker.setDaemon(true);
    worker.start();
    try {
      task.get(timeLimit.toMillis(), TimeUnit.MILLISECONDS);
      return Optional.empty();
    } catch (TimeoutException e) {
      String what =
          "no answer within "
              + timeLimit.toMillis() / 1000.0
              + " s"
              + Replay.where(worker.getStackTrace());
      Breach hang = new Breach(Rule.FINISHES, replay.answersSoFar(), what, null);
      task.cancel(true);
      return Optional.of(new Failure(history, hang));
    } catch (InterruptedException e) {
      task.cancel(true);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while verifying", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Breach breach) {
        return Optional.of(new Failure(history, breach));
      }
      if (e.getCause() instanceof OutOfMemoryError exhausted) {
        return Optional.of(
            new Failure(
                history,
                new Breach(
                    Rule.FINISHES,
                    replay.answersSoFar(),
                    "ran out of memory" + Replay.where(exhausted.getStackTrace()),
                    exhausted)));
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e.getCause());
    }
  }

  private void check(History history) throws Breach {
    replay.checkSettings();
    List<String> scanned = replay.play(history, Way.SCANNED, false);
    if (rules.contains(Rule.HONEST_SCOPE)) {
      checkReads(scanned);
    }
    // A policy that disagrees with itself would also seem to have a false scope, so this goes
    // first.
    if (rules.contains(Rule.DETERMINISTIC) || rules.contains(Rule.HONEST_SCOPE)) {
      for (int i = history.events().size() <= SMALL ? REPEATS_WHEN_SMALL : 1; i > 0; i--) {
        compare(Rule.DETERMINISTIC, history, scanned, Way.AGAIN);
      }
    }
    if (rules.contains(Rule.DETERMINISTIC)) {
      for (Way way : List.of(Way.REVERSED, Way.WITH_DRY_RUNS, Way.RESTORED)) {
        compare(Rule.DETERMINISTIC, history, scanned, way);
      }
    }
    if (rules.contains(Rule.HONEST_SCOPE)) {
      compare(Rule.HONEST_SCOPE, history, scanned, Way.AS_DECLARED);
      checkReads(scanned);
    }
    if (rules.contains(Rule.WITHIN_CAPACITY) || rules.contains(Rule.NEVER_THROWS)) {
      replay.play(history, Way.AS_DECLARED, rules.contains(Rule.WITHIN_CAPACITY));
    }
  }

  private void checkReads(List<String> answers) throws Breach {
    String fault = replay.readOutOfScope;
    if (fault != null) {
      throw new Breach(Rule.HONEST_SCOPE, answers.subList(0, answers.size() - 1), fault, null);
    }
  }

  private void compare(Rule rule, History history, List<String> expected, Way way) throws Breach {
    List<String> answers = replay.play(history, way, false);
    for (int step = 0; step < expected.size(); step++) {
      if (!answers.get(step).equals(expected.get(step))) {
        String first = rule == Rule.HONEST_SCOPE ? Way.SCANNED.text : "one instance";
        throw new Breach(
            rule,
            expected.subList(0, step),
            "%s: %s\n%s: %s".formatted(first, expected.get(step), way.text, answers.get(step)),
            null);
      }
    }
  }
}
