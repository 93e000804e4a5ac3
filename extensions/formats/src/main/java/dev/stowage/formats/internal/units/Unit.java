package dev.stowage.formats.internal.units;

import java.math.BigDecimal;

/**
 * A unit of some {@link Dimension}.
 *
 * @param size in cores, bytes, seconds or money for an hour
 * @param usuallyWhole whether it is so small that people write no fractions of it
 */
public record Unit(BigDecimal size, boolean usuallyWhole) {
  public static final Unit ONE = new Unit(BigDecimal.ONE, false);
  public static final Unit WHOLE = new Unit(BigDecimal.ONE, true);
  public static final Unit MILLI = new Unit(new BigDecimal("0.001"), true);
  public static final Unit MB = binary(2);
  public static final Unit GB = binary(3);

  static Unit binary(int power) {
    return new Unit(BigDecimal.valueOf(1024).pow(power), power <= 2);
  }

  static Unit of(String size) {
    return new Unit(new BigDecimal(size), false);
  }
}
