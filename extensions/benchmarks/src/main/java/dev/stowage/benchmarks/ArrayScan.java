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

  /**
   * Copies the decisions of a faster placer that makes the same ones, as settling a large fleet by
   * scans takes minutes.
   */
  Placer following(Placer guide) {
    return new Placer() {
      @Override
      public String assign(int criteria, String name, int cpu, int memoryMb) {
        String id = guide.assign(criteria, name, cpu, memoryMb);
        return book(name, id.isEmpty() ? -1 : Fleet.number(id), cpu, memoryMb);
      }

      @Override
      public void stop(String name) {
        guide.stop(name);
        ArrayScan.this.stop(name);
      }
    };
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
