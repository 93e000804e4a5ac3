package dev.stowage.benchmarks;

import dev.stowage.core.Accepted;
import dev.stowage.core.Policies;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Normalizer;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.WeightedPolicy;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Plain {@link Steps} on 5,000 machines, under a {@link WeightedPolicy} of two parts. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class PartsBenchmark extends Defaults {
  /** Whether the parts say what they depend on. */
  @Param({"false", "true"})
  public boolean declared;

  /** Whether they are normalized. Neither scores 0 on most machines, which is the slow case. */
  @Param({"false", "true"})
  public boolean normalized;

  private Steps steps;

  @Setup
  public void settle() {
    steps = new Steps(5000, Policies.discover().with(this::policy), "parts", Steps.Kind.PLAIN);
  }

  @Benchmark
  public Accepted stopAndPlace() {
    return steps.next();
  }

  private PlacementPolicy policy() {
    return new TwoParts(
        dressed(ScorePart.of("roomy", 1, (request, machine) -> machine.freeMilliCpu())),
        dressed(ScorePart.of("unlike", -2, PartsBenchmark::containersOfOtherSizes)));
  }

  private ScorePart dressed(ScorePart part) {
    ScorePart scaled = normalized ? part.normalized(Normalizer.PERCENT_OF_RANGE) : part;
    return declared ? scaled.dependsOn(RequestField.RESOURCES) : scaled;
  }

  private static long containersOfOtherSizes(RequestView request, MachineView machine) {
    return machine.containers().stream()
        .filter(each -> !each.request().resources().equals(request.resources()))
        .count();
  }

  private static final class TwoParts extends WeightedPolicy {
    TwoParts(ScorePart one, ScorePart other) {
      super(100, "parts", part(one), part(other));
    }
  }
}
