package dev.stowage.formats.internal.units;

import java.util.Currency;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The parts of a cell such as {@code $0.05 hourly}. A part that it lacks is empty. */
public record Quantity(String currency, String numeral, String unit) {
  private static final int MAX_LENGTH = 100;
  private static final String CURRENCY = "[A-Z]{0,2}\\p{Sc}|[A-Z]{3}(?!\\p{L})";
  private static final Pattern PARTS =
      Pattern.compile(
          "("
              + CURRENCY
              + ")?\\h*+([-+]?[\\d.,](?:[\\d.,'\u2019\\h]*[\\d.,])?(?:[eE][-+]?\\d{1,2})?)\\h*+(\\D*+)");
  private static final Pattern CURRENCY_FIRST = Pattern.compile("(" + CURRENCY + ")\\h*+");
  private static final Map<String, String> SIGNS =
      Map.of("USD", "$", "US$", "$", "EUR", "\u20AC", "GBP", "\u00A3");

  /** Loading them takes time, and few files need them. */
  private static final class Codes {
    static final Set<String> ALL =
        Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .collect(Collectors.toUnmodifiableSet());
  }

  /** Empty if the cell is not one number with words around it. */
  public static Optional<Quantity> of(String cell) {
    if (Numerals.isDigits(cell)) {
      return Optional.of(new Quantity("", cell, ""));
    }
    Matcher parts = PARTS.matcher(cell);
    if (cell.length() > MAX_LENGTH || !parts.matches() || !Numerals.looksNumeric(parts.group(2))) {
      return Optional.empty();
    }
    String before = parts.group(1);
    if (before != null) {
      return isCurrency(before)
          ? Optional.of(new Quantity(sign(before), parts.group(2), parts.group(3)))
          : Optional.empty();
    }
    return Optional.of(new Quantity("", parts.group(2), parts.group(3)));
  }

  /** As a price, whose currency may follow the number. */
  public Quantity asPrice() {
    Matcher after = CURRENCY_FIRST.matcher(unit);
    return after.lookingAt() && isCurrency(after.group(1))
        ? new Quantity(
            currency.isEmpty() ? sign(after.group(1)) : currency,
            numeral,
            unit.substring(after.end()))
        : this;
  }

  /** Whether it is a currency's sign, or its code in capitals. */
  public static boolean isCurrency(String word) {
    return Character.getType(word.charAt(word.length() - 1)) == Character.CURRENCY_SYMBOL
        || Codes.ALL.contains(word);
  }

  private static String sign(String currency) {
    return SIGNS.getOrDefault(currency, currency);
  }
}
