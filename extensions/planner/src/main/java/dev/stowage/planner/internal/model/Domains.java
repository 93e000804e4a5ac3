package dev.stowage.planner.internal.model;

import dev.stowage.core.Machine;
import dev.stowage.spi.MachineView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the values of one topology key. */
final class Domains {
  static final int NONE = -1;
  private static final int UNKNOWN = -2;

  final String key;
  private final Map<String, Integer> byValue = new HashMap<>();
  private int[] byBin = {};

  Domains(String key) {
    this.key = key;
  }

  static @Nullable String valueOf(Machine machine, String key) {
    return key.equals(MachineView.ID_KEY) ? machine.id() : machine.labels().get(key);
  }

  int of(Machine machine) {
    String value = valueOf(machine, key);
    return value == null ? NONE : byValue.computeIfAbsent(value, unused -> byValue.size());
  }

  int of(Bin bin) {
    if (bin.index >= byBin.length) {
      int had = byBin.length;
      byBin = Arrays.copyOf(byBin, 2 * bin.index + 1);
      Arrays.fill(byBin, had, byBin.length, UNKNOWN);
    }
    if (byBin[bin.index] == UNKNOWN) {
      byBin[bin.index] = of(bin.machine());
    }
    return byBin[bin.index];
  }
}
