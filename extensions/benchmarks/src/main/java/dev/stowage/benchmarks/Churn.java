package dev.stowage.benchmarks;

import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A steady load: enough containers to fill 80% of the scarcer resource, of which each step stops a
 * random one and assigns another under its name. The same seed gives every contender the same
 * steps.
 */
final class Churn {
  private static final int[] CPUS = {1, 2, 4, 8};
  private static final int[] MEMORIES_MB = {1024, 4096, 16_384, 32_768};

  private final SplittableRandom random = new SplittableRandom(1);
  private final String[] names;
  private int steps;

  Churn(Fleet fleet, int machines) {
    double byCpu =
        IntStream.range(0, machines).mapToLong(fleet::cpu).sum()
            / IntStream.of(CPUS).average().orElseThrow();
    double byMemory =
        IntStream.range(0, machines).mapToLong(fleet::memoryMb).sum()
            / IntStream.of(MEMORIES_MB).average().orElseThrow();
    names =
        IntStream.range(0, (int) (0.8 * Math.min(byCpu, byMemory)))
            .mapToObj(i -> "container-" + i)
            .toArray(String[]::new);
  }

  /** Fills the cluster, then turns its containers over twice to reach the steady state. */
  void settle(Placer placer) {
    for (String name : names) {
      assign(placer, name);
    }
    for (int i = 0; i < 2 * names.length; i++) {
      step(placer);
    }
  }

  String step(Placer placer) {
    return assign(placer, stopOne(placer));
  }

  String stopOne(Placer placer) {
    String name = names[random.nextInt(names.length)];
    placer.stop(name);
    return name;
  }

  String assign(Placer placer, String name) {
    int shape = random.nextInt();
    return placer.assign(steps++ & 1, name, CPUS[shape & 3], MEMORIES_MB[(shape >> 2) & 3]);
  }
}
