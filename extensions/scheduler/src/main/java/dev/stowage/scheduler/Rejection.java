package dev.stowage.scheduler;

/** Why work or an application was turned away. */
public interface Rejection {
  /** A stable code for programs, such as {@code unknown-queue}. The manual lists them. */
  String code();

  /** The name of the work or the id of the application. Of a list, the first at fault. */
  String subject();

  /** For people. The words may change. */
  String message();
}
