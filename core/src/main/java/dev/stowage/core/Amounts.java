package dev.stowage.core;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.spi.Resources;

/** The checks on amounts that callers give for a machine or a request. */
final class Amounts {
  private Amounts() {}

  static Resources checked(String owner, Resources resources) {
    checkArgument(!resources.anyNegative(), "%s has a negative amount: %s", owner, resources);
    checkArgument(
        resources.milliGpu() == 0,
        "%s lists GPUs among its resources; give them as devices, with gpus(...)",
        owner);
    return resources;
  }

  static double checkedMetric(String owner, String name, double value) {
    checkArgument(!name.isBlank(), "%s has a metric with a blank name", owner);
    checkArgument(
        Double.isFinite(value), "%s: metric %s must be finite, not %s", owner, name, value);
    return value;
  }
}
