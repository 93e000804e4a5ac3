package dev.stowage.testkit.internal.generate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The chance of one history. Each history has its own taste: some features are everywhere in it and
 * others nowhere, and each kind of value comes from a small palette. That makes rare combinations,
 * ties and repeats far more common than independent draws would.
 */
final class Dice {
  private final SplittableRandom random;
  private final Vocabulary vocabulary;
  private final double usualChance;
  private final Map<Object, Double> chances = new HashMap<>();
  private final Map<Object, List<?>> palettes = new HashMap<>();

  Dice(long seed, Vocabulary vocabulary) {
    this.random = new SplittableRandom(seed);
    this.vocabulary = vocabulary;
    this.usualChance = oneOf(0.0, 0.12, 0.3);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** From the least to the most, both included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> List<T> several(int most, Supplier<T> draw) {
    return Stream.generate(draw).limit(between(1, most)).toList();
  }

  /** Whether the next thing has a feature, which is far likelier if the policy reads it. */
  boolean has(Object feature, boolean read) {
    return chance(
        chances.computeIfAbsent(
            feature, unused -> read ? oneOf(0.0, 0.3, 0.6, 0.9, 1.0) : usualChance));
  }

  /** One of the few values that this history has of some kind. */
  @SuppressWarnings("unchecked") // Each kind is drawn by one supplier.
  <T> T fromPalette(Object kind, int most, Supplier<T> draw) {
    List<T> palette = (List<T>) palettes.get(kind);
    if (palette == null) {
      palette = several(most, draw);
      palettes.put(kind, palette);
    }
    return oneOf(palette);
  }

  /** Text for something that the policy may compare with its own words, if it reads it at all. */
  String text(boolean read, String... usual) {
    if (!read || vocabulary.words().isEmpty() || chance(0.4)) {
      return oneOf(usual);
    }
    String word = oneOf(vocabulary.words());
    // A word that begins or ends with punctuation is likely to be a prefix or a suffix.
    boolean suffix = !Character.isLetterOrDigit(word.charAt(0));
    boolean prefix = !Character.isLetterOrDigit(word.charAt(word.length() - 1));
    if (!suffix && !prefix && chance(0.2)) {
      return chance(0.5) ? word + "-" + oneOf(usual) : oneOf(usual) + "-" + word;
    }
    return (suffix ? oneOf(usual) : "") + word + (prefix ? oneOf(usual) : "");
  }

  /**
   * One of the usual numbers, or one at or beside a number of the policy's own that is in range.
   */
  double number(double least, double most, double... usual) {
    if (!vocabulary.numbers().isEmpty() && chance(0.5)) {
      double own = oneOf(vocabulary.numbers());
      double step = own == Math.rint(own) ? 1 : 0.0625;
      double near = own + oneOf(0.0, 0.0, step, step, -step, own, -2 * own);
      if (near >= least && near <= most) {
        return near;
      }
    }
    return usual[random.nextInt(usual.length)];
  }

  long whole(long least, long most, double... usual) {
    return Math.round(number((double) least, (double) most, usual));
  }
}
