package dev.stowage.benchmarks;

/** The obvious exact method at its best: one pass over two {@code int} arrays. */
final class ArrayScan extends Bookkeeping {
  ArrayScan(Fleet fleet, int machines) {
    super(fleet, machines);
  }

  @Override
  int choose(int criteria, int cpu, int memoryMb) {
    return criteria == 0
        ? most(freeCpu, cpu, freeMemory, memoryMb)
        : most(freeMemory, memoryMb, freeCpu, cpu);
  }

  private static int most(int[] ranked, int needed, int[] other, int otherNeeded) {
    int best = -1;
    int most = needed - 1;
    for (int machine = 0; machine < ranked.length; machine++) {
      if (ranked[machine] > most && other[machine] >= otherNeeded) {
        most = ranked[machine];
        best = machine;
      }
    }
    return best;
  }
}
