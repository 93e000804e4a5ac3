package dev.stowage.planner.internal.model;

import dev.stowage.spi.GpuRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which of a bin's GPU devices an item takes, where shares make that matter. */
final class Devices {
  private Devices() {}

  /** The fullest that have room; null if there are too few. */
  static int @Nullable [] pick(GpuRequest gpus, int[] free) {
    int[] picked = new int[gpus.devices()];
    int count = 0;
    for (int device = 0; device < free.length; device++) {
      if (free[device] >= gpus.milliPerDevice()) {
        if (count < picked.length) {
          picked[count++] = device;
        } else if (free[device] < free[picked[0]]) {
          picked[0] = device;
        }
      }
    }
    return count < picked.length ? null : picked;
  }

  /** One choice for each amount that a device has left. */
  static List<int[]> choices(GpuRequest gpus, int[] free) {
    Map<Integer, int[]> byFree = new TreeMap<>();
    for (int device = 0; device < free.length; device++) {
      if (free[device] >= gpus.milliPerDevice()) {
        byFree.putIfAbsent(free[device], new int[] {device});
      }
    }
    return List.copyOf(byFree.values());
  }

  static boolean haveRoom(GpuRequest gpus, int[] free, int[] devices) {
    return Arrays.stream(devices).allMatch(device -> free[device] >= gpus.milliPerDevice());
  }
}
