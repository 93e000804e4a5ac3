package dev.stowage.simulator;

import java.util.Arrays;
import java.util.List;

/** One figure, over the seeds of a comparison. */
public final class Statistic {
  private final List<Double> values;
  private final double mean;
  private final double deviation;

  Statistic(double[] values) {
    this.values = Arrays.stream(values).boxed().toList();
    mean = Arrays.stream(values).average().orElseThrow();
    double squares = Arrays.stream(values).map(value -> (value - mean) * (value - mean)).sum();
    deviation = values.length < 2 ? 0 : Math.sqrt(squares / (values.length - 1));
  }

  /** Seed by seed, so that two policies can be compared in pairs. */
  public List<Double> values() {
    return values;
  }

  /** The mean. */
  public double mean() {
    return mean;
  }

  /** The sample standard deviation; 0 for one seed. */
  public double deviation() {
    return deviation;
  }

  @Override
  public String toString() {
    return mean + " ± " + deviation;
  }
}
