package dev.stowage.testkit.internal.check;

import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.internal.code.ClockShift;
import dev.stowage.testkit.internal.code.PolicyClasses;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.history.Script;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares copies of a policy's classes with each other, to find what all instances of one class
 * agree on, and should not: the contents of static fields, and the time.
 */
final class Copies {
  /** Loading classes is slow, so only one history in this many gets new ones. */
  private static final int ONE_IN = 8;

  private static final Instant LATER =
      Generator.START.plus(Duration.ofDays(409).plusHours(13).plusMinutes(37));

  /** Two factories that must give the same answers, each with the words for it. */
  record Pair(
      String text,
      Supplier<PlacementPolicy> one,
      String otherText,
      Supplier<PlacementPolicy> other) {}

  private final PolicyClasses classes;

  /** Meets the survey's histories and the later ones. Null unless the policy has static fields. */
  final @Nullable Supplier<PlacementPolicy> longRunning;

  private final List<Pair> atOtherTimes = new ArrayList<>();

  /**
   * What copies are made by, in the policy's own classes. Null if there are none, or once it has
   * been seen to make another policy than the one under test.
   */
  @Nullable Supplier<PlacementPolicy> original;

  Copies(Subject subject) {
    this.classes = subject.classes;
    longRunning = classes.hasStaticState() ? classes.copy().orElse(null) : null;
    if (ClockShift.readsClock(classes)) {
      ClockShift.copy(classes, Generator.START)
          .ifPresent(
              first ->
                  ClockShift.copy(classes, LATER)
                      .ifPresent(
                          later ->
                              atOtherTimes.add(
                                  new Pair(
                                      "with the system's clock at " + Generator.START,
                                      first,
                                      "with it at " + LATER,
                                      later))));
    }
    original =
        longRunning == null && atOtherTimes.isEmpty() ? null : subject.byDefault().orElse(null);
  }

  List<Pair> pairsFor(Script script) {
    if (original == null) {
      return List.of();
    }
    List<Pair> pairs = new ArrayList<>(atOtherTimes);
    if (longRunning != null && script.seed().orElse(0) % ONE_IN == 0) {
      classes
          .copy()
          .ifPresent(
              fresh ->
                  pairs.add(
                      new Pair(
                          "with its classes newly loaded",
                          fresh,
                          "after it has served other clusters",
                          longRunning)));
    }
    return pairs;
  }
}
