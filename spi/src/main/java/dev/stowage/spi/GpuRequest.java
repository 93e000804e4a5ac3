package dev.stowage.spi;

import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Whole GPU devices, taken exclusively, or a share of one device. */
public final class GpuRequest {
  /** The thousandths in one device. */
  public static final int WHOLE = 1000;

  /** No GPU. */
  public static final GpuRequest NONE = new GpuRequest(0, 0, List.of());

  private final int devices;
  private final int milliPerDevice;
  private final List<String> models;

  private GpuRequest(int devices, int milliPerDevice, List<String> models) {
    this.devices = devices;
    this.milliPerDevice = milliPerDevice;
    this.models = models;
  }

  /** This many idle devices; 0 gives {@link #NONE}. */
  public static GpuRequest whole(int devices) {
    if (devices < 0) {
      throw new IllegalArgumentException("a count of GPUs cannot be negative: " + devices);
    }
    return devices == 0 ? NONE : new GpuRequest(devices, WHOLE, List.of());
  }

  /** From 1 to 1,000 thousandths of a single device. */
  public static GpuRequest share(int milliGpu) {
    if (milliGpu < 1 || milliGpu > WHOLE) {
      throw new IllegalArgumentException("a GPU share is 1 to 1000 thousandths, not " + milliGpu);
    }
    return new GpuRequest(1, milliGpu, List.of());
  }

  /** A copy that accepts only these models, or any if there are none. No GPU has no model. */
  public GpuRequest ofModels(Collection<String> accepted) {
    return devices == 0
        ? this
        : new GpuRequest(devices, milliPerDevice, List.copyOf(new TreeSet<>(accepted)));
  }

  /** How many devices: 1 for a share. */
  public int devices() {
    return devices;
  }

  /** The thousandths needed of each device. */
  public int milliPerDevice() {
    return milliPerDevice;
  }

  /** The thousandths needed in all. */
  public long milliGpu() {
    return (long) devices * milliPerDevice;
  }

  /** The accepted models, sorted; empty if any will do. */
  public List<String> models() {
    return models;
  }

  /** Whether devices of this model will do. */
  public boolean accepts(String model) {
    return models.isEmpty() || models.contains(model);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GpuRequest that
        && devices == that.devices
        && milliPerDevice == that.milliPerDevice
        && models.equals(that.models);
  }

  @Override
  public int hashCode() {
    return (devices * 31 + milliPerDevice) * 31 + models.hashCode();
  }

  @Override
  public String toString() {
    return Resources.describe(Resources.GPU, milliGpu())
        + (models.isEmpty() ? "" : " of " + String.join(" or ", models));
  }
}
