package dev.stowage.core;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.Taint;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets a request onto machines with some taints. */
public final class Toleration {
  /** Tolerates every taint that can be tolerated. */
  public static final Toleration ALL = new Toleration(null, null, null);

  // Null matches anything.
  private final @Nullable String key;
  private final @Nullable String value;
  private final Taint.@Nullable Effect effect;

  private Toleration(@Nullable String key, @Nullable String value, Taint.@Nullable Effect effect) {
    this.key = key;
    this.value = value;
    this.effect = effect;
  }

  /** Tolerates taints with this key. */
  public static Toleration of(String key) {
    return new Toleration(requireNonNull(key, "key"), null, null);
  }

  /** A copy narrowed to one value. */
  public Toleration withValue(String value) {
    return new Toleration(key, requireNonNull(value, "value"), effect);
  }

  /** A copy narrowed to one effect. */
  public Toleration withEffect(Taint.Effect effect) {
    return new Toleration(key, value, requireNonNull(effect, "effect"));
  }

  /** The one key that it covers, if it does not cover all. */
  public Optional<String> key() {
    return Optional.ofNullable(key);
  }

  /** The one value that it covers, if it does not cover all. */
  public Optional<String> value() {
    return Optional.ofNullable(value);
  }

  /** The one effect that it covers, if it does not cover all. */
  public Optional<Taint.Effect> effect() {
    return Optional.ofNullable(effect);
  }

  /** Whether it covers the taint. */
  public boolean tolerates(Taint taint) {
    return taint.effect() != Taint.Effect.CLOSED
        && (key == null || key.equals(taint.key()))
        && (value == null || value.equals(taint.value()))
        && (effect == null || effect == taint.effect());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Toleration that
        && Objects.equals(key, that.key)
        && Objects.equals(value, that.value)
        && effect == that.effect;
  }

  @Override
  public int hashCode() {
    return Objects.hash(key, value);
  }

  @Override
  public String toString() {
    return (key == null ? "any taint" : key)
        + (value == null ? "" : "=" + value)
        + (effect == null ? "" : ":" + effect);
  }
}
