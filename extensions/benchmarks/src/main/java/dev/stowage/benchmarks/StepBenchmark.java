package dev.stowage.benchmarks;

import dev.stowage.core.Accepted;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** {@link Steps} under a policy of each kind of index. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class StepBenchmark extends Defaults {
  @Param({"5000", "50000"})
  public int machines;

  @Param({"most-free-cpu", "binpack"})
  public String policy;

  @Param({
    "PLAIN",
    "MACHINE_CHURN",
    "RACK_SELECTOR",
    "ZONE_SELECTOR",
    "APART_AND_SPREAD",
    "UNEVEN_ZONES"
  })
  public Steps.Kind kind;

  private Steps steps;

  @Setup
  public void settle() {
    steps = new Steps(machines, policy, kind);
  }

  @Benchmark
  public Accepted stopAndPlace() {
    return steps.next();
  }
}
