package dev.stowage.cli;

import dev.stowage.core.Reason;
import dev.stowage.core.Verdict;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Small turns of phrase. */
final class Words {
  private Words() {}

  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static String devices(List<Integer> devices) {
    return devices.stream().map(Object::toString).collect(Collectors.joining("|"));
  }

  static String reasons(Verdict verdict) {
    return verdict.reasons().stream().map(Reason::message).collect(Collectors.joining("; "));
  }

  /** An enum's constant as scripts see it, such as {@code machine-added}. */
  static String constant(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static BigDecimal seconds(Duration time) {
    return plain(BigDecimal.valueOf(time.toMillis(), 3));
  }

  /** Without trailing zeros, and without the exponent that dropping them can bring. */
  static BigDecimal plain(BigDecimal number) {
    BigDecimal stripped = number.stripTrailingZeros();
    return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
  }
}
