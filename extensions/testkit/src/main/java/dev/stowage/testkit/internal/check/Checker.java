package dev.stowage.testkit.internal.check;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.OwnCluster;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Shrinker;
import dev.stowage.testkit.internal.watch.Reads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Holds histories to the rules, and shrinks one that breaks any. */
public final class Checker {
  /** A policy that is random may agree with itself by luck on a small history. */
  private static final int REPEATS_WHEN_SMALL = 20;

  private static final int SMALL = 4;

  /**
   * Each round's histories have what the last found to be read, and so reach reads that lie behind
   * those.
   */
  private static final int SURVEY_ROUNDS = 5;

  private static final int HISTORIES_A_ROUND = 50;

  final Subject subject;
  final Replay replay;
  final Reads reads = new Reads();
  final Observations observations = new Observations();
  final LabelFormats formats;
  private final Watchdog watchdog;
  private final Copies copies;
  private Vocabulary vocabulary = Vocabulary.GENERAL;

  /**
   * Surveys what the policy reads.
   *
   * @throws Failure if it hangs meanwhile
   * @throws IllegalArgumentException for a setting that it rejects
   */
  public Checker(
      PolicyInfo policy, Map<String, String> settings, OwnCluster own, Duration timeLimit)
      throws Failure {
    watchdog = new Watchdog(timeLimit);
    try {
      subject = watchdog.run(() -> new Subject(policy, settings), List::of);
    } catch (Breach hang) {
      throw new Failure(
          new Script(OptionalLong.of(0), Script.Setup.PLAIN, List.of(), List.of()), hang);
    }
    replay = new Replay(subject);
    formats = new LabelFormats(own);
    copies = new Copies(subject);
    survey(subject.vocabularies(own));
  }

  private void survey(Vocabulary.Source source) throws Failure {
    // No view can see these two.
    if (subject.overrides("chooseGpus", RequestView.class, MachineView.class, List.class)) {
      reads.calls.add("PlacementPolicy.chooseGpus");
    }
    if (subject.classes.calls().contains("dev/stowage/spi/Resources.milliGpu")) {
      reads.calls.add("Resources.milliGpu");
    }
    for (int i = 0; i < SURVEY_ROUNDS * HISTORIES_A_ROUND; i++) {
      vocabulary = i % HISTORIES_A_ROUND == 0 ? source.given(reads) : vocabulary;
      Generator generator = new Generator(i, vocabulary);
      Script script =
          formats.mended(i % 4 == 0 ? generator.script() : generator.script(Generator.Scale.SMALL));
      guarded(
          script,
          () -> {
            boolean unusedProgress = blamesALabel(script);
            tryTheCopies(script);
            return script;
          });
    }
    vocabulary = source.given(reads);
  }

  private void tryTheCopies(Script script) {
    if (copies.original != null
        && !playIfItCan(script, Replay.Way.SCANNED, copies.original)
            .equals(playIfItCan(script, Replay.Way.SCANNED, subject::newInstance))) {
      copies.original = null;
    }
    if (copies.original != null && copies.longRunning != null) {
      playIfItCan(script, Replay.Way.SCANNED, copies.longRunning);
    }
  }

  public Vocabulary vocabulary() {
    return vocabulary;
  }

  /** A history that kept the rules, as it was played, and its answers. */
  record Passed(Script script, List<Answer> answers) {}

  /** Checks some rules. That the policy answers, and in time, is checked whatever they are. */
  public void check(Script script, Set<Rule> rules) throws Failure {
    Passed unused = passed(script, rules);
  }

  Passed passed(Script script, Set<Rule> rules) throws Failure {
    try {
      return attempt(script, rules);
    } catch (Failure failure) {
      throw script.seed().isPresent() ? shrink(failure, rules) : failure;
    }
  }

  private Failure shrink(Failure first, Set<Rule> rules) {
    Failure[] smallest = {first};
    Shrinker.shrink(
        first.script,
        script -> {
          // Each further try at a hang would leave another thread spinning.
          if (smallest[0].breach.rule == Rule.FINISHES) {
            return false;
          }
          try {
            Passed unused =
                attempt(
                    script,
                    first.breach.rule == Rule.DETERMINISTIC ? Set.of(Rule.DETERMINISTIC) : rules);
            return false;
          } catch (Failure found) {
            boolean same =
                found.breach.rule == first.breach.rule || found.breach.rule == Rule.FINISHES;
            smallest[0] = same ? found : smallest[0];
            return same;
          }
        });
    return withItsStack(smallest[0]);
  }

  /** Newly loaded classes have not thrown often, so the JVM still says where and why they do. */
  private Failure withItsStack(Failure failure) {
    Throwable thrown = failure.breach.getCause();
    Supplier<PlacementPolicy> fresh =
        thrown != null && thrown.getStackTrace().length == 0
            ? subject.classes.copy().orElse(null)
            : null;
    try {
      if (fresh != null) {
        guarded(
            failure.script,
            () -> replay.play(failure.script, Replay.Way.SCANNED, fresh, Caller.PLAIN, false));
      }
      return failure;
    } catch (Failure again) {
      return requireNonNull(thrown).getClass().isInstance(again.breach.getCause())
          ? again
          : failure;
    }
  }

  /**
   * Labels that were made up are changed, for as long as their text is all that the policy throws
   * on.
   */
  private Passed attempt(Script original, Set<Rule> rules) throws Failure {
    boolean drawn = original.seed().isPresent();
    while (true) {
      Script script = drawn ? formats.mended(original) : original;
      try {
        return new Passed(script, guarded(script, () -> checkOnce(script, rules)));
      } catch (Failure failure) {
        if (!drawn
            || failure.breach.rule != Rule.NEVER_THROWS
            || !guarded(script, () -> blamesALabel(script))) {
          throw failure;
        }
      }
    }
  }

  <T> T guarded(Script script, Watchdog.Task<T> task) throws Failure {
    try {
      return watchdog.run(task, replay::answersSoFar);
    } catch (Breach breach) {
      throw new Failure(script, breach);
    }
  }

  private boolean blamesALabel(Script script) {
    int before = formats.rejections();
    Observer observer =
        new Observer(reads, new Observations(), formats.follower(vocabulary), false);
    try {
      // These ask about requests that a plain replay never shows it, such as one whose name is
      // taken.
      replay.play(script, Replay.Way.WITH_DRY_RUNS, subject::newInstance, observer, false);
      replay.play(script, Replay.Way.RENEWED, subject::newInstance, observer, false);
      return false;
    } catch (Breach breach) {
      return formats.rejections() > before;
    }
  }

  /**
   * The answers of a copy of the policy; empty if it throws, which is judged on the policy itself.
   */
  Optional<List<Answer>> playIfItCan(
      Script script, Replay.Way way, Supplier<PlacementPolicy> copy) {
    try {
      return Optional.of(replay.play(script, way, copy, Caller.PLAIN, false));
    } catch (Breach | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private List<Answer> checkOnce(Script script, Set<Rule> rules) throws Breach {
    List<Answer> scanned = replay.play(script, Replay.Way.SCANNED);
    // A policy that disagrees with itself would also seem to have a false scope, so this goes
    // first.
    if (rules.contains(Rule.DETERMINISTIC) || rules.contains(Rule.HONEST_SCOPE)) {
      for (int i = script.steps().size() <= SMALL ? REPEATS_WHEN_SMALL : 1; i > 0; i--) {
        compare(script, scanned, Replay.Way.AGAIN);
      }
    }
    if (rules.contains(Rule.DETERMINISTIC)) {
      for (Replay.Way way :
          List.of(
              Replay.Way.REVERSED,
              Replay.Way.WITH_DRY_RUNS,
              Replay.Way.RENEWED,
              Replay.Way.BESIDE_ANOTHER)) {
        compare(script, scanned, way);
      }
      compareCopies(script);
    }
    if (rules.contains(Rule.HONEST_SCOPE)) {
      observe(script);
    }
    if (!rules.equals(Set.of(Rule.DETERMINISTIC))) {
      List<Answer> fast =
          replay.play(
              script,
              Replay.Way.AS_DECLARED,
              subject::newInstance,
              Caller.PLAIN,
              rules.contains(Rule.WITHIN_CAPACITY));
      if (rules.contains(Rule.HONEST_SCOPE)) {
        compare(
            Rule.HONEST_SCOPE, Replay.Way.SCANNED.text, scanned, Replay.Way.AS_DECLARED.text, fast);
      }
    }
    return scanned;
  }

  private void observe(Script script) throws Breach {
    try {
      replay.play(
          script,
          Replay.Way.SCANNED,
          subject::newInstance,
          new Observer(reads, observations, Observer.Follower.NONE, true),
          false);
    } catch (Breach breach) {
      // Any other throw may be for the watched views' sake, as when a policy casts one.
      if (breach.getCause() instanceof Observer.Dishonesty dishonesty) {
        throw new Breach(
            Rule.HONEST_SCOPE, breach.answersBefore, String.valueOf(dishonesty.getMessage()), null);
      }
    }
  }

  private void compareCopies(Script script) throws Breach {
    for (Copies.Pair pair : copies.pairsFor(script)) {
      Optional<List<Answer>> one = playIfItCan(script, Replay.Way.SCANNED, pair.one());
      Optional<List<Answer>> other = playIfItCan(script, Replay.Way.SCANNED, pair.other());
      if (one.isPresent() && other.isPresent()) {
        compare(Rule.DETERMINISTIC, pair.text(), one.get(), pair.otherText(), other.get());
      }
    }
  }

  private void compare(Script script, List<Answer> expected, Replay.Way way) throws Breach {
    compare(Rule.DETERMINISTIC, "one instance", expected, way.text, replay.play(script, way));
  }

  private static void compare(
      Rule rule, String text, List<Answer> expected, String otherText, List<Answer> answers)
      throws Breach {
    for (int step = 0; step < expected.size(); step++) {
      List<String> both = expected.get(step).against(answers.get(step), rule == Rule.DETERMINISTIC);
      if (!both.isEmpty()) {
        throw new Breach(
            rule,
            expected.subList(0, step),
            "%s: %s\n%s: %s".formatted(text, both.get(0), otherText, both.get(1)),
            null);
      }
    }
  }
}
