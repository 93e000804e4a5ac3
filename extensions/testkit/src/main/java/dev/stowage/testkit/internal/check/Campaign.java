package dev.stowage.testkit.internal.check;

import dev.stowage.core.Policies;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.Coverage;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.Verification;
import dev.stowage.testkit.internal.code.CoverageMeter;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Step;
import dev.stowage.testkit.internal.watch.LabelKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of many histories, and the account of what they tested. */
public final class Campaign {
  private record Remark(String code, String message) implements Verification.Warning {}

  private record Result(
      int histories,
      long decisions,
      List<String> inputs,
      Optional<Coverage> coverage,
      List<Warning> warnings)
      implements Verification {}

  /** A history may happen to place nothing, so a short run goes on until the policy has scored. */
  private static final int LEAST_TO_SCORE = 100;

  private final Checker checker;
  private final List<Verification.Warning> warnings = new ArrayList<>();
  private long decisions;

  /** A policy that vetoes all but cordoned machines still scores for a daemon. */
  private boolean scoredOrdinaryWork;

  /** Null once it is known not to answer as the policy does. */
  private @Nullable Supplier<PlacementPolicy> measured;

  public Campaign(Checker checker) {
    this.checker = checker;
  }

  public Verification run(int tries, long seed, IntConsumer progress) throws Failure {
    try (CoverageMeter meter = new CoverageMeter(checker.subject.classes)) {
      measured = meter.copy().orElse(null);
      // The first history has the given seed itself, so one try replays a failure.
      SplittableRandom later = new SplittableRandom(seed).split();
      for (int done = 0; done < tries || (!scoredOrdinaryWork && done < LEAST_TO_SCORE); done++) {
        Script script =
            new Generator(done == 0 ? seed : later.nextLong() >>> 1, checker.vocabulary()).script();
        Checker.Passed passed = checker.passed(script, EnumSet.allOf(Rule.class));
        count(passed);
        checker.guarded(passed.script(), () -> measure(passed));
        if (done < tries) {
          progress.accept(done + 1);
        }
      }
      if (!scoredOrdinaryWork) {
        throw neverScored(Math.max(tries, LEAST_TO_SCORE), seed);
      }
      Optional<Coverage> coverage = coverage(meter);
      checker.formats.warnings().forEach(message -> warn("label-format", message));
      checker.observations.warn(checker.subject, this::warn);
      return new Result(tries, decisions, inputs(), coverage, List.copyOf(warnings));
    }
  }

  private void count(Checker.Passed passed) {
    for (int i = 0; i < passed.answers().size(); i++) {
      if (!passed.answers().get(i).scores().isEmpty()
          && passed.script().steps().get(i) instanceof Step.Place place) {
        decisions++;
        scoredOrdinaryWork |= !place.request().toleratesCordon();
      }
    }
  }

  /** Has the instrumented copy make the calls that the policy has just been checked on. */
  private boolean measure(Checker.Passed passed) {
    for (Replay.Way way : List.of(Replay.Way.RENEWED, Replay.Way.AS_DECLARED)) {
      Optional<List<Answer>> answers =
          measured == null ? Optional.empty() : checker.playIfItCan(passed.script(), way, measured);
      if (answers.isEmpty()
          || (way == Replay.Way.RENEWED && !answers.get().equals(passed.answers()))) {
        measured = null;
      }
    }
    return measured != null;
  }

  private Optional<Coverage> coverage(CoverageMeter meter) {
    if (measured == null) {
      warn(
          "no-coverage",
          "Coverage was not measured. That needs the policy's class files, and a constructor with no arguments that makes the policy which was verified.");
      return Optional.empty();
    }
    // Loading a policy asks these of it, and a history does not.
    Policies.discover().with(measured);
    Coverage coverage = meter.read();
    if (coverage.lines() == 0) {
      warn(
          "no-coverage",
          "Coverage was not measured, as the policy was compiled without line numbers.");
    }
    return Optional.of(coverage).filter(each -> each.lines() > 0);
  }

  /** What it was given because it reads it. This warns of what it was not. */
  private List<String> inputs() {
    Vocabulary vocabulary = checker.vocabulary();
    List<String> read = names(checker.reads.labels, checker.reads.metrics);
    List<String> given = names(vocabulary.labels().keySet(), vocabulary.metrics());
    List<String> missed = read.stream().filter(name -> !given.contains(name)).toList();
    if (!missed.isEmpty()) {
      warn(
          "untested-input",
          "It read %s labels or metrics that the histories were not drawn to have, such as the %s. Give it a cluster of your own that has them."
              .formatted(missed.size(), missed.get(0)));
    }
    return Stream.concat(read.stream().filter(given::contains), checker.subject.varied().stream())
        .toList();
  }

  private static List<String> names(Collection<LabelKey> labels, Collection<String> metrics) {
    return Stream.concat(
            labels.stream().map(LabelKey::toString), metrics.stream().map(name -> "metric " + name))
        .toList();
  }

  private Failure neverScored(int tries, long seed) {
    String veto = checker.replay.lastVeto;
    String what =
        veto == null
            ? "No machine could take a request in %s, so try more.".formatted(tries + " histories")
            : "In %s it vetoed every open machine that had room, as with: %s"
                .formatted(tries + " histories", veto);
    return new Failure(
        new Script(OptionalLong.of(seed), Script.Setup.PLAIN, List.of(), List.of()),
        new Breach(Rule.SCORES, List.of(), what, null));
  }

  private void warn(String code, String message) {
    warnings.add(new Remark(code, message));
  }
}
