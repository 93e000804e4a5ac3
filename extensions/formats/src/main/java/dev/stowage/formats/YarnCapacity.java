package dev.stowage.formats;

import dev.stowage.scheduler.Quota;
import dev.stowage.spi.Resources;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The value of a YARN queue's {@code capacity} or {@code maximum-capacity}.
 *
 * @param number the percentage or the weight
 * @param amounts those of absolute mode
 * @param passedOver the resources that it names and that queues do not share
 */
record YarnCapacity(Mode mode, double number, Quota amounts, List<String> passedOver) {
  enum Mode {
    PERCENT,
    WEIGHT,
    ABSOLUTE
  }

  private static final Pattern NUMBER =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{0,19})?|\\.\\d{1,19})(w?)");
  private static final Pattern AMOUNT =
      Pattern.compile("([^=\\s]+)\\s*=\\s*(\\d{1,19})\\s*([kKMGTP]i?)?");

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  static YarnCapacity parse(String text) {
    if (text.startsWith("[") && text.endsWith("]")) {
      return absolute(text.substring(1, text.length() - 1));
    }
    Matcher number = NUMBER.matcher(text);
    if (!number.matches()
        || (number.group(2).isEmpty() && Double.parseDouble(number.group(1)) > 100)) {
      throw new IllegalArgumentException(
          "must be a percentage from 0 to 100, a weight such as 2w, or amounts such as [memory=8Gi,vcores=4]");
    }
    return new YarnCapacity(
        number.group(2).isEmpty() ? Mode.PERCENT : Mode.WEIGHT,
        Double.parseDouble(number.group(1)),
        Quota.NONE,
        List.of());
  }

  private static YarnCapacity absolute(String list) {
    Quota amounts = Quota.NONE;
    List<String> passedOver = new ArrayList<>();
    for (String item : list.split(",", -1)) {
      Matcher amount = AMOUNT.matcher(item.strip());
      if (!amount.matches()) {
        throw new IllegalArgumentException(
            "must list whole amounts, such as [memory=8Gi,vcores=4]");
      }
      String unit = amount.group(3);
      switch (amount.group(1)) {
        case "memory", "memory-mb" ->
            amounts =
                amounts.withAmount(
                    Resources.MEMORY,
                    scaled(amount.group(2), unit == null ? "Mi" : unit, 1)
                        / Resources.MB
                        * Resources.MB);
        case "vcores" ->
            amounts = amounts.withAmount(Resources.CPU, scaled(amount.group(2), unit, 1000));
        case "gpu", "yarn.io/gpu" ->
            amounts = amounts.withAmount(Resources.GPU, scaled(amount.group(2), unit, 1000));
        default -> passedOver.add(amount.group(1));
      }
    }
    // YARN lends in proportion to guarantees, and its usual calculator looks at memory alone.
    double size = amounts.amountOf(Resources.MEMORY).orElse(0) / (double) Resources.MB;
    return new YarnCapacity(Mode.ABSOLUTE, size, amounts, passedOver);
  }

  private static long scaled(String digits, @Nullable String unit, long scale) {
    BigInteger amount = new BigInteger(digits).multiply(BigInteger.valueOf(scale));
    if (unit != null) {
      int power = 1 + "KMGTP".indexOf(Character.toUpperCase(unit.charAt(0)));
      amount = amount.multiply(BigInteger.valueOf(unit.endsWith("i") ? 1024 : 1000).pow(power));
    }
    if (amount.bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException("is too large");
    }
    return amount.longValue();
  }
}
