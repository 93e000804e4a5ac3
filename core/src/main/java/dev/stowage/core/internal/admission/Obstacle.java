package dev.stowage.core.internal.admission;

import dev.stowage.core.Reason;
import dev.stowage.core.ReasonCodes;
import dev.stowage.spi.Resources;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A reason whose message is built only if it is read. The supplier must use immutable values only.
 */
public final class Obstacle implements Reason {
  private final String code;
  private final boolean lasting;
  private final Supplier<String> message;
  private final OptionalLong requested;
  private final OptionalLong free;

  private Obstacle(
      String code,
      boolean lasting,
      Supplier<String> message,
      OptionalLong requested,
      OptionalLong free) {
    this.code = code;
    this.lasting = lasting;
    this.message = message;
    this.requested = requested;
    this.free = free;
  }

  public static Reason of(String code, Supplier<String> message) {
    return new Obstacle(code, false, message, OptionalLong.empty(), OptionalLong.empty());
  }

  public static Reason lasting(String code, Supplier<String> message) {
    return new Obstacle(code, true, message, OptionalLong.empty(), OptionalLong.empty());
  }

  public static Reason veto(String why) {
    return of(ReasonCodes.POLICY_VETO, () -> why);
  }

  static Reason shortage(
      String code, boolean lasting, long requested, long free, Supplier<String> message) {
    return new Obstacle(code, lasting, message, OptionalLong.of(requested), OptionalLong.of(free));
  }

  static Reason shortage(String resource, long requested, long free, long capacity) {
    return shortage(
        ReasonCodes.insufficient(resource),
        requested > capacity,
        requested,
        free,
        () -> {
          if (free < 0) {
            return "needs "
                + Resources.describe(resource, requested)
                + ", has none ("
                + Resources.describe(resource, -free)
                + " too much is taken or held)";
          }
          if (Resources.countsBytes(resource) && free > requested - Resources.MB) {
            // In MB the two might look the same.
            return "needs "
                + requested
                + " bytes"
                + (resource.equals(Resources.MEMORY) ? "" : " of " + resource)
                + ", has "
                + free;
          }
          String needs = Resources.describe(resource, requested);
          String has = Resources.describe(resource, free);
          return "needs "
              + needs
              + ", has "
              + (Resources.countsBytes(resource)
                  ? has.replace(" of " + resource, "")
                  : has.substring(0, has.indexOf(' ')));
        });
  }

  @Override
  public String code() {
    return code;
  }

  @Override
  public boolean lasting() {
    return lasting;
  }

  @Override
  public String message() {
    return message.get();
  }

  @Override
  public OptionalLong requested() {
    return requested;
  }

  @Override
  public OptionalLong free() {
    return free;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Obstacle that
        && code.equals(that.code)
        && message().equals(that.message());
  }

  @Override
  public int hashCode() {
    return Objects.hash(code, message());
  }

  @Override
  public String toString() {
    return code + ": " + message();
  }
}
