package dev.stowage.benchmarks;

import dev.stowage.core.Machine;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.stream.IntStream;

/** Four machine shapes, as CPU units and MB, dealt out in turn. */
public enum Fleet {
  MIXED(16, 65_536, 32, 131_072, 64, 262_144, 32, 262_144),
  /** The machines with the most CPU have the least memory, which defeats a plain sorted set. */
  SKEWED(96, 65_536, 64, 131_072, 32, 262_144, 16, 262_144);

  @SuppressWarnings("ImmutableEnumChecker") // Never written.
  private final int[] shapes;

  Fleet(int... shapes) {
    this.shapes = shapes;
  }

  /** Padded, so that id order is numeric order. */
  static String id(int machine) {
    return "m%06d".formatted(machine);
  }

  static int number(String id) {
    return Integer.parseInt(id.substring(1));
  }

  int cpu(int machine) {
    return shapes[machine % 4 * 2];
  }

  int memoryMb(int machine) {
    return shapes[machine % 4 * 2 + 1];
  }

  Machine machine(int machine) {
    return Machine.of(id(machine), Resources.ofUnits(cpu(machine), memoryMb(machine)));
  }

  List<String> rows(int machines) {
    return IntStream.range(0, machines)
        .mapToObj(i -> id(i) + "," + cpu(i) + "," + memoryMb(i))
        .toList();
  }
}
