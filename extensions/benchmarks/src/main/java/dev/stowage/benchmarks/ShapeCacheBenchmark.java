package dev.stowage.benchmarks;

import dev.stowage.core.Cluster;
import dev.stowage.core.Outcome;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Scorer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/**
 * One stop and one {@code binpack} placement on 5,000 machines at 80% of CPU, cached and scanned.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class ShapeCacheBenchmark extends Defaults {
  private static final int MACHINES = 5000;

  /** With a million, hardly any shape comes twice. With 2,000, more recur than the cache holds. */
  @Param({"50", "2000", "1000000"})
  public int shapes;

  @Param({"binpack", "binpack-scan"})
  public String policy;

  private final SplittableRandom random = new SplittableRandom(1);
  private Cluster cluster;
  private String[] names;

  @Setup
  public void settle() {
    settle(MACHINES);
  }

  void settle(int machines) {
    Scorer binpack = Policies.discover().get("binpack").newInstance(Map.of(), 0);
    cluster =
        Cluster.builder()
            .policies(Policies.discover().with(() -> new Unclaimed(100, "binpack-scan", binpack)))
            .machines(IntStream.range(0, machines).mapToObj(Fleet.MIXED::machine).toList())
            .build();
    // A request averages 3 CPU.
    int count = (int) (0.8 * IntStream.range(0, machines).map(Fleet.MIXED::cpu).sum() / 3);
    names = IntStream.range(0, count).mapToObj(i -> "container-" + i).toArray(String[]::new);
    for (String name : names) {
      cluster.place(request(name), policy).orThrow();
    }
    for (int i = 0; i < count; i++) {
      stopAndPlace();
    }
  }

  @Benchmark
  public Outcome stopAndPlace() {
    String name = names[random.nextInt(names.length)];
    cluster.stop(name);
    return cluster.place(request(name), policy);
  }

  private Request request(String name) {
    int shape = random.nextInt(shapes);
    return Request.of(
        name,
        Resources.of(
            (1 + shape % 5) * 1000L, (1 + shape / 5 % 10) * 2048L * Resources.MB + shape / 50));
  }

  /** The same scores with no scope declared. */
  private record Unclaimed(int id, String name, Scorer scorer) implements PlacementPolicy {
    @Override
    public long score(RequestView request, MachineView machine) {
      return scorer.score(request, machine);
    }
  }
}
