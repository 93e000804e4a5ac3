package dev.stowage.benchmarks;

import dev.stowage.core.ContainerManager;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One stop and one assign in steady churn, with criteria 0 and 1 in turn. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class ChurnBenchmark extends Defaults {
  /** Who places. */
  public enum Contender {
    BOOKKEEPING,
    STOWAGE,
    SCAN
  }

  @Param public Fleet fleet;

  @Param({"100", "5000", "50000", "100000"})
  public int machines;

  @Param public Contender who;

  private Churn churn;
  private Placer placer;

  @Setup
  public void settle() {
    placer =
        switch (who) {
          case BOOKKEEPING -> new Bookkeeping(fleet, machines);
          case STOWAGE -> stowage();
          case SCAN -> new ArrayScan(fleet, machines);
        };
    churn = new Churn(fleet, machines);
    churn.settle(placer instanceof ArrayScan scan ? scan.following(stowage()) : placer);
  }

  private Placer stowage() {
    return new ManagerPlacer(new ContainerManager(fleet.rows(machines)));
  }

  @Benchmark
  public String stopAndAssign() {
    return churn.step(placer);
  }
}
