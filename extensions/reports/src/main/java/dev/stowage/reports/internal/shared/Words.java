package dev.stowage.reports.internal.shared;

import dev.stowage.core.Reason;
import dev.stowage.core.Verdict;
import dev.stowage.spi.Resources;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Small turns of phrase. */
public final class Words {

  private Words() {}

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public static String devices(List<Integer> devices) {
    return devices.stream().map(Object::toString).collect(Collectors.joining("|"));
  }

  public static String reasons(Verdict verdict) {
    return verdict.reasons().stream().map(Reason::message).collect(Collectors.joining("; "));
  }

  /** An enum's constant as scripts see it, such as {@code machine-added}. */
  public static String constant(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static BigDecimal seconds(Duration time) {
    return plain(BigDecimal.valueOf(time.toMillis(), 3));
  }

  /** Without trailing zeros, and without the exponent that dropping them can bring. */
  public static BigDecimal plain(BigDecimal number) {
    BigDecimal stripped = number.stripTrailingZeros();
    return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
  }

  public static BigDecimal rounded(double number, int decimals) {
    return BigDecimal.valueOf(number).setScale(decimals, RoundingMode.HALF_UP);
  }

  public static String resource(String resource) {
    return resource.equals(Resources.MEMORY) ? "RAM" : resource.toUpperCase(Locale.ROOT);
  }

  /** In the largest unit of which there are a few, such as "90 s" or "4.5 h". */
  public static String duration(Duration time) {
    double seconds = time.toMillis() / 1000.0;
    int[] sizes = {86_400, 3600, 60};
    List<String> units = List.of(" days", " h", " min");
    for (int i = 0; i < sizes.length; i++) {
      if (seconds >= 3 * sizes[i]) {
        return plain(rounded(seconds / sizes[i], 1)) + units.get(i);
      }
    }
    return plain(rounded(seconds, seconds < 1 ? 3 : 1)) + " s";
  }
}
