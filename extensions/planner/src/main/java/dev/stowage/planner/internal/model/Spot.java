package dev.stowage.planner.internal.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A place for an item.
 *
 * @param bin null for none
 * @param devices its GPU devices, if the problem has to tell them apart
 */
@SuppressWarnings("ArrayRecordComponent") // Compared only by isSameAs.
public record Spot(@Nullable Bin bin, int[] devices) {
  public boolean isSameAs(Spot that) {
    return bin == that.bin && Arrays.equals(devices, that.devices);
  }
}
