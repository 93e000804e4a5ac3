package dev.stowage.testkit.internal.watch;

/** A label of machines, or of requests. */
public record LabelKey(boolean ofMachine, String key) {
  @Override
  public String toString() {
    return (ofMachine ? "machine label " : "request label ") + key;
  }
}
