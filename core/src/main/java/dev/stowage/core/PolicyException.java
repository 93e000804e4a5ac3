package dev.stowage.core;

import org.jspecify.annotations.Nullable;

/** A policy could not be loaded, or misbehaved. The message names it. The ledger is unchanged. */
public final class PolicyException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** With what the policy threw, if anything. */
  public PolicyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
