package dev.stowage.scheduler.internal;

import dev.stowage.scheduler.Rejection;

/** Ends the checks of a submission. */
final class Rejected extends Exception {
  private static final long serialVersionUID = 1;

  private record Why(String code, String subject, String message) implements Rejection {}

  private final String code;

  Rejected(String code, String problem) {
    super(problem, null, false, false);
    this.code = code;
  }

  Rejection of(String subject) {
    return new Why(code, subject, subject + ": " + getMessage());
  }
}
