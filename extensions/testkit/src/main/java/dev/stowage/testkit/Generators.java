package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Shrinker;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;

/** The contract's generators, for properties of your own. */
public final class Generators {
  private Generators() {}

  /**
   * Histories of up to 8 machines and 48 steps: empty and full clusters, exact fits, ties, zero and
   * huge amounts, GPUs, constraints, measurements, and machines that come, change and go. They
   * shrink.
   */
  public static Arbitrary<History> histories() {
    return histories(seed -> new Generator(seed, Vocabulary.GENERAL).script(Generator.Scale.SMALL));
  }

  static Arbitrary<History> histories(LongFunction<Script> draw) {
    return Arbitraries.fromGenerator(random -> new Shrinking(draw.apply(random.nextLong())));
  }

  /** Machines, with ids that may repeat. */
  public static Arbitrary<Machine> machines() {
    return Arbitraries.randomValue(
        random -> new Generator(random.nextLong(), Vocabulary.GENERAL).machine());
  }

  /** Requests, with names that may repeat. */
  public static Arbitrary<Request> requests() {
    return Arbitraries.randomValue(
        random -> new Generator(random.nextLong(), Vocabulary.GENERAL).request());
  }

  private record Shrinking(Script script) implements Shrinkable<History> {
    @Override
    public History value() {
      return new History(script);
    }

    @Override
    public Stream<Shrinkable<History>> shrink() {
      return Shrinker.smaller(script).map(Shrinking::new);
    }

    @Override
    public ShrinkingDistance distance() {
      return ShrinkingDistance.of(Shrinker.size(script));
    }
  }
}
