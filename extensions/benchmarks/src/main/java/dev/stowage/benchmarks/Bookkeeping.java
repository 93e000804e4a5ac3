package dev.stowage.benchmarks;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The floor: a map of names and two subtractions, on a machine taken in turn with no search. */
class Bookkeeping implements Placer {
  private record Placed(int machine, int cpu, int memoryMb) {}

  final int[] freeCpu;
  final int[] freeMemory;
  private final String[] ids;
  private final Map<String, Placed> containers = new HashMap<>();
  private int next;

  Bookkeeping(Fleet fleet, int machines) {
    ids = IntStream.range(0, machines).mapToObj(Fleet::id).toArray(String[]::new);
    freeCpu = IntStream.range(0, machines).map(fleet::cpu).toArray();
    freeMemory = IntStream.range(0, machines).map(fleet::memoryMb).toArray();
  }

  /** The machine's index, or -1. */
  int choose(int criteria, int cpu, int memoryMb) {
    next = next + 1 == ids.length ? 0 : next + 1;
    return next;
  }

  @Override
  public final String assign(int criteria, String name, int cpu, int memoryMb) {
    return book(name, choose(criteria, cpu, memoryMb), cpu, memoryMb);
  }

  final String book(String name, int machine, int cpu, int memoryMb) {
    if (machine < 0) {
      return "";
    }
    freeCpu[machine] -= cpu;
    freeMemory[machine] -= memoryMb;
    containers.put(name, new Placed(machine, cpu, memoryMb));
    return ids[machine];
  }

  @Override
  public final void stop(String name) {
    Placed placed = containers.remove(name);
    if (placed != null) {
      freeCpu[placed.machine] += placed.cpu;
      freeMemory[placed.machine] += placed.memoryMb;
    }
  }
}
