package dev.stowage.benchmarks;

import dev.stowage.core.Accepted;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** {@link Steps} under the {@code kubernetes} policy, on 5,000 machines. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class KubernetesStepBenchmark extends Defaults {

  @Param({"PLAIN", "MACHINE_CHURN", "SOFT_TAINTS", "APART_AND_SPREAD", "DEFAULT_SPREADS"})
  public Steps.Kind kind;

  private Steps steps;

  @Setup
  public void settle() {
    steps = new Steps(5000, "kubernetes", kind);
  }

  @Benchmark
  public Accepted stopAndPlace() {
    return steps.next();
  }
}
