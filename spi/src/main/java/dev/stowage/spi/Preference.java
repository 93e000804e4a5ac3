package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

/** A wish for some machines, which policies may score. A higher weight is a stronger wish. */
public record Preference(Selector machines, int weight) {
  /** Throws {@link IllegalArgumentException} unless the weight is positive. */
  public Preference {
    requireNonNull(machines, "machines");
    if (weight < 1) {
      throw new IllegalArgumentException("a preference's weight must be positive, not " + weight);
    }
  }
}
