package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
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
   * huge amounts, GPUs, constraints, and machines that come, change and go. They shrink.
   */
  public static Arbitrary<History> histories() {
    return Arbitraries.fromGenerator(
        random -> new Shrinking(new Generator(random.nextLong()).script()));
  }

  /** Machines, with ids that may repeat. */
  public static Arbitrary<Machine> machines() {
    return Arbitraries.randomValue(
        random -> Sketch.machine(new Generator(random.nextLong()).machine()));
  }

  /** Requests, with names that may repeat. */
  public static Arbitrary<Request> requests() {
    return Arbitraries.randomValue(
        random -> Sketch.request(new Generator(random.nextLong()).request()));
  }

  private record Shrinking(Script script) implements Shrinkable<History> {
    @Override
    public History value() {
      return script.history();
    }

    @Override
    public Stream<Shrinkable<History>> shrink() {
      return script.smaller().stream().map(Shrinking::new);
    }

    @Override
    public ShrinkingDistance distance() {
      return ShrinkingDistance.of(script.size());
    }
  }
}
