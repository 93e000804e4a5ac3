package dev.stowage.scheduler;

/** Why work or an application was turned away. */
public interface Rejection {
  /** A stable code for programs, such as {@code unknown-queue}. The manual lists them. */
  String code();

  /** For people. The words may change. */
  String message();
}
