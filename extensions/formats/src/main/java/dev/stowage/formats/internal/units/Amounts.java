package dev.stowage.formats.internal.units;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Iterator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads amounts in one file's notation. A cell that cannot be read throws {@link
 * NumberFormatException}, with the end of a sentence about that cell.
 */
public final class Amounts {
  /**
   * What a cell says.
   *
   * @param value in cores, bytes, seconds or money for an hour
   * @param hasUnit whether the cell has its own
   */
  public record Amount(BigDecimal value, boolean hasUnit) {}

  private static final Pattern KUBERNETES_SIZE = Pattern.compile("[KMGTP]i");
  private static final Pattern PER = Pattern.compile("(?i)^(?:/|per\\b|an?\\b)\\h*+");

  /** Lists of EC2's types add this to the CPUs of a burstable one. */
  private static final Pattern BURST = Pattern.compile(" (?:for a )?\\d+h(?: \\d+m)? burst$");

  private static final String LETTERS = "KMGTP";
  private static final int MAX_LENGTH = 100;

  private final Numerals numerals;
  private final boolean fromKubernetes;

  /** Takes every cell of the file that holds an amount, to learn its notation. */
  public Amounts(char delimiter, Stream<String> cells) {
    numerals = new Numerals(delimiter);
    boolean kubernetes = false;
    for (Iterator<String> each = cells.iterator(); each.hasNext(); ) {
      Quantity quantity = Quantity.of(each.next()).orElse(null);
      if (quantity != null) {
        numerals.learnFrom(quantity.numeral());
        kubernetes |=
            !quantity.unit().isEmpty() && KUBERNETES_SIZE.matcher(quantity.unit()).matches();
      }
    }
    fromKubernetes = kubernetes;
  }

  /** For a format whose decimal mark is always a point. */
  public static Amounts withDecimalPoint() {
    return new Amounts(',', Stream.of("0.5"));
  }

  /**
   * Reads one cell.
   *
   * @param usual the unit of a number that has none; null if the header gives none
   * @param assumed told of a reading that the writer may not have meant
   */
  public Amount read(
      String cell, Dimension dimension, @Nullable Unit usual, Consumer<String> assumed) {
    boolean mayBurst =
        dimension == Dimension.CPU && cell.length() <= MAX_LENGTH && cell.endsWith("burst");
    Quantity quantity =
        Quantity.of(mayBurst ? BURST.matcher(cell).replaceFirst("") : cell).orElse(null);
    if (quantity == null) {
      Optional<BigDecimal> time =
          dimension == Dimension.TIME && cell.length() <= MAX_LENGTH
              ? TimeText.seconds(cell)
              : Optional.empty();
      return new Amount(time.orElseThrow(() -> notA(dimension)), true);
    }
    if (dimension != Dimension.PRICE && !quantity.currency().isEmpty()) {
      throw unknownUnit(dimension, quantity.currency());
    }
    String word =
        dimension == Dimension.PRICE
            ? PER.matcher(quantity.asPrice().unit()).replaceFirst("")
            : quantity.unit();
    if (word.isEmpty()) {
      BigDecimal number = numerals.parse(quantity.numeral(), usual != null && usual.usuallyWhole());
      if (usual == null && dimension == Dimension.PRICE) {
        assumed.accept(
            "names no period, and nor does its header, so it was read as for an hour; if it is not, map its column to such as price_per_month");
      } else if (usual == null && number.signum() != 0) {
        throw new NoUnitException();
      }
      return new Amount(usual == null ? number : number.multiply(usual.size()), false);
    }
    // A lone capital M could be months.
    if (dimension == Dimension.TIME && word.equals("M")) {
      throw unknownUnit(dimension, word);
    }
    Unit unit = unit(dimension, word);
    BigDecimal number = numerals.parse(quantity.numeral(), unit.usuallyWhole());
    return new Amount(
        dimension == Dimension.MEMORY && word.length() == 1 && !unit.equals(Unit.WHOLE)
            ? bytesByLetter(number, word, unit, assumed)
            : number.multiply(unit.size()),
        true);
  }

  /** Kubernetes counts 4G in thousands, and Slurm and Docker in 1,024s. */
  private BigDecimal bytesByLetter(
      BigDecimal number, String letter, Unit binary, Consumer<String> assumed) {
    // Kubernetes prints 1.2Gi in thousandths of a byte, but nobody means so few of them.
    if (fromKubernetes && letter.equals("m") && number.compareTo(BigDecimal.TEN.pow(9)) < 0) {
      throw new NumberFormatException(
          "is in thousandths of a byte to Kubernetes; for megabytes write Mi");
    }
    int power = letter.equals("m") ? -1 : LETTERS.indexOf(letter.toUpperCase(Locale.ROOT)) + 1;
    BigDecimal bytes =
        fromKubernetes ? number.scaleByPowerOfTen(3 * power) : number.multiply(binary.size());
    assumed.accept(
        String.format(
            Locale.ROOT,
            "was read as %,d bytes, as %s such a letter; Gi or GB would leave no doubt",
            bytes.setScale(0, RoundingMode.HALF_UP).toBigInteger(),
            fromKubernetes ? "Kubernetes reads" : "Slurm and Docker read"));
    return bytes;
  }

  static Unit unit(Dimension dimension, String word) {
    return dimension.unit(word).orElseThrow(() -> unknownUnit(dimension, word));
  }

  private static NumberFormatException unknownUnit(Dimension dimension, String word) {
    return new NumberFormatException(
        word.equals("+")
            ? "stands for several values; run sinfo with -N, for a row for each node"
            : "has the unknown unit '" + word + "'; write " + dimension.example());
  }

  private static NumberFormatException notA(Dimension dimension) {
    return new NumberFormatException(
        dimension == Dimension.TIME ? "is not " + dimension.example() : "is not a number");
  }

  /** Neither the cell nor its column says what the number counts. */
  public static final class NoUnitException extends NumberFormatException {
    private static final long serialVersionUID = 1;

    NoUnitException() {
      super("has no unit");
    }
  }
}
