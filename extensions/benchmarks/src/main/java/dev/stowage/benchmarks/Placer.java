package dev.stowage.benchmarks;

/** What the churn benchmark asks of each contender. */
interface Placer {
  /**
   * The machine's id, or "" if none has room. Criteria 0 is the most free CPU, 1 the most memory.
   */
  String assign(int criteria, String name, int cpu, int memoryMb);

  void stop(String name);
}
