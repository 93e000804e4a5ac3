package dev.stowage.benchmarks.planning;

import com.google.common.math.StatsAccumulator;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Prints the mean excess over the optimum on a set of instances: {@code FOLDER SUMMARY STEP
 * [EFFORT]}.
 */
public final class VectorPacking {
  private VectorPacking() {}

  public static void main(String[] args) throws IOException {
    StatsAccumulator excess = new StatsAccumulator();
    StatsAccumulator published = new StatsAccumulator();
    StatsAccumulator seconds = new StatsAccumulator();
    for (Instance.Known known :
        Instance.sample(Path.of(args[0]), Path.of(args[1]), Integer.parseInt(args[2]))) {
      Instance instance = Instance.read(known.file());
      long start = System.nanoTime();
      int used = instance.machinesUsed(args.length > 3 ? Double.parseDouble(args[3]) : 1);
      seconds.add((System.nanoTime() - start) / 1e9);
      excess.add(100.0 * used / known.optimum() - 100);
      published.add(100.0 * known.bestPublished() / known.optimum() - 100);
    }
    System.out.printf(
        "%d instances: %.2f%% over the optimum, where the best published heuristic is %.2f%% over; %.2f s each, at most %.2f s%n",
        excess.count(), excess.mean(), published.mean(), seconds.mean(), seconds.max());
  }
}
