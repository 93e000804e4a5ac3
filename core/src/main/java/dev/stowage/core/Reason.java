package dev.stowage.core;

import java.util.OptionalLong;

/** One thing that stands in the way. */
public interface Reason {
  /** A stable code for programs, such as {@code insufficient-memory}. See {@link ReasonCodes}. */
  String code();

  /** For people, such as "needs 2 CPU, has 0.5". The words may change. */
  String message();

  /** Whether it would remain if the machine were empty, so that waiting cannot help. */
  boolean lasting();

  /** For a shortage, how much was asked for, in the resource's own unit. */
  OptionalLong requested();

  /** For a shortage, how much is free. Negative on an overcommitted machine. */
  OptionalLong free();
}
