package dev.stowage.scheduler.internal.model;

import dev.stowage.scheduler.Rejection;

/** Ends the checks of a submission. */
public final class Rejected extends Exception {
  private static final long serialVersionUID = 1;

  private record Why(String code, String subject, String message) implements Rejection {}

  private final String code;

  public Rejected(String code, String problem) {
    super(problem, null, false, false);
    this.code = code;
  }

  public Rejection of(String subject) {
    return new Why(code, subject, subject + ": " + getMessage());
  }
}
