package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

/** A mark on a machine that keeps away the containers which do not tolerate it. */
public record Taint(String key, String value, Effect effect) {
  /** What happens to a container that does not tolerate a taint. */
  public enum Effect {
    /** It is not placed there. */
    NO_SCHEDULE,
    /** It may be placed there, but policies may score the machine lower. */
    PREFER_NO_SCHEDULE,
    /** It is not placed there. Evicting one that already runs there is the host's job. */
    NO_EXECUTE,
    /** Nothing may be placed there, whatever it tolerates. */
    CLOSED
  }

  /** Throws {@link IllegalArgumentException} for a blank key. */
  public Taint {
    if (key.isBlank()) {
      throw new IllegalArgumentException("a taint's key is blank");
    }
    requireNonNull(value, "value");
    requireNonNull(effect, "effect");
  }

  /** Whether the taint is a hard constraint. */
  public boolean forbids() {
    return effect != Effect.PREFER_NO_SCHEDULE;
  }

  @Override
  public String toString() {
    return value.isEmpty() ? key : key + "=" + value;
  }
}
