package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.testkit.Script.Step;
import dev.stowage.testkit.Script.Verb;
import dev.stowage.testkit.Sketch.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Draws a history from a seed. Machines and requests come from a few sizes each, in small multiples
 * of one unit, so that ties, exact fits, full machines and repeated shapes are all common.
 */
final class Generator {
  private static final List<String> MACHINE_IDS =
      List.of("m1", "m10", "m2", "m3", "M4", "m5", "m6", "m7");
  private static final int CONTAINER_NAMES = 24;
  private static final int MAX_STEPS = 48;

  private final long seed;
  private final SplittableRandom random;
  private final double traitChance;
  private final double hugeChance;
  private final int cpuUnit;
  private final int memoryUnit;

  Generator(long seed) {
    this.seed = seed;
    random = new SplittableRandom(seed);
    traitChance = oneOf(List.of(0.0, 0.15, 0.35));
    hugeChance = oneOf(List.of(0.0, 0.0, 0.3));
    cpuUnit = oneOf(List.of(1000, 1000, 100, 8000));
    memoryUnit = oneOf(List.of(1, 1024, 16_384));
  }

  Script script() {
    List<Sketch<Machine.Builder>> sizes = several(this::machine, 4);
    List<Sketch<Request.Builder>> shapes = new ArrayList<>(several(this::request, 5));
    if (random.nextInt(3) == 0) {
      shapes.add(new Sketch<>("", sizes.get(0).milliCpu(), sizes.get(0).memoryMb(), List.of()));
    }
    List<Sketch<Machine.Builder>> machines =
        MACHINE_IDS.stream()
            .limit(random.nextInt(MACHINE_IDS.size()))
            .map(id -> dressed(oneOf(sizes), id))
            .toList();
    Supplier<Step> step =
        () ->
            new Step(
                verb(),
                oneOf(shapes).named("c" + random.nextInt(CONTAINER_NAMES)),
                dressed(oneOf(sizes), oneOf(MACHINE_IDS)));
    return new Script(seed, machines, several(step, MAX_STEPS));
  }

  /** CPU and memory are never zero, as on a real machine. */
  Sketch<Machine.Builder> machine() {
    return new Sketch<>(
        oneOf(MACHINE_IDS),
        amount(1, 8, cpuUnit, 1000),
        amount(1, 8, memoryUnit, 1),
        traits(Traits.OF_MACHINES));
  }

  Sketch<Request.Builder> request() {
    int least = random.nextInt(5) == 0 ? 0 : 1;
    return new Sketch<>(
        "c" + random.nextInt(CONTAINER_NAMES),
        amount(least, 3, cpuUnit, 1000),
        amount(least, 3, memoryUnit, 1),
        traits(Traits.OF_REQUESTS));
  }

  private Sketch<Machine.Builder> dressed(Sketch<Machine.Builder> size, String id) {
    return new Sketch<>(
        id,
        size.milliCpu(),
        size.memoryMb(),
        random.nextBoolean() ? size.traits() : traits(Traits.OF_MACHINES));
  }

  private Verb verb() {
    return switch (random.nextInt(20)) {
      case 0, 1, 2, 3 -> Verb.STOP;
      case 4 -> Verb.ADD_MACHINE;
      case 5 -> oneOf(List.of(Verb.ADOPT, Verb.UPDATE_MACHINE, Verb.DROP_MACHINE));
      default -> Verb.PLACE;
    };
  }

  private long amount(int least, int most, int unit, long hugeUnit) {
    return random.nextDouble() < hugeChance
        ? (Integer.MAX_VALUE - random.nextInt(2)) * hugeUnit
        : (long) random.nextInt(least, most + 1) * unit;
  }

  private <B> List<Trait<B>> traits(List<List<Trait<B>>> choices) {
    return choices.stream()
        .filter(unused -> random.nextDouble() < traitChance)
        .map(this::oneOf)
        .toList();
  }

  private <T> List<T> several(Supplier<T> supplier, int most) {
    return Stream.generate(supplier).limit(random.nextInt(1, most + 1)).toList();
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
