package dev.stowage.simulator;

/** Takes an entry for the present moment. */
interface Log {
  void add(LogEntry.Kind kind, String container, String machine, String detail);
}
