package dev.stowage.formats.internal.table;

import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Quantity;
import dev.stowage.formats.internal.units.Unit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The title of a column that could be a price, as a vendor words it. */
record PriceTitle(List<String> words) {
  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("[^\\p{L}\\p{N}]++|(?<=\\p{Ll})(?=\\p{Lu})");
  private static final Set<String> ON_DEMAND = Set.of("demand", "ondemand", "payg", "go");
  private static final Set<String> PRICE =
      Set.of("price", "prices", "pricing", "cost", "costs", "hourly", "monthly");
  private static final Set<String> NEUTRAL =
      Set.of(
          "on",
          "pay",
          "as",
          "you",
          "linux",
          "unix",
          "list",
          "rate",
          "per",
          "in",
          "unit",
          "instance");
  private static final Set<String> DISCOUNT =
      Set.of("spot", "preemptible", "reserved", "savings", "committed", "cud", "sud", "low");

  static PriceTitle words(Title title) {
    return new PriceTitle(
        BETWEEN_WORDS
            .splitAsStream(title.text())
            .filter(word -> !word.isEmpty())
            .map(word -> word.toLowerCase(Locale.ROOT))
            .toList());
  }

  /** Empty if the title does not speak of a price. */
  static Optional<PriceTitle> of(Title title) {
    PriceTitle price = words(title);
    boolean moneyForTime =
        price.period().isPresent()
            && (!title.sign().isEmpty() || price.words.stream().anyMatch(PriceTitle::isCurrency));
    return price.has(PRICE) || price.has(ON_DEMAND) || moneyForTime
        ? Optional.of(price)
        : Optional.empty();
  }

  /**
   * Which of these is the price of a machine on demand, if that is plain.
   *
   * @return its index
   */
  static Optional<Integer> choose(List<PriceTitle> titles) {
    if (titles.size() == 1) {
      return titles.get(0).saysOnly(DISCOUNT) ? Optional.of(0) : Optional.empty();
    }
    List<PriceTitle> full = titles.stream().filter(title -> !title.has(DISCOUNT)).toList();
    List<PriceTitle> plain = full.stream().filter(title -> title.saysOnly(Set.of())).toList();
    List<PriceTitle> onDemand = plain.stream().filter(title -> title.has(ON_DEMAND)).toList();
    List<PriceTitle> best = !onDemand.isEmpty() || plain.size() < full.size() ? onDemand : plain;
    if (best.size() > 1 && best.stream().allMatch(title -> title.period().isPresent())) {
      best =
          best.stream()
              .filter(title -> title.period().equals(Dimension.PRICE.unit("hour")))
              .toList();
    }
    return best.size() == 1 ? Optional.of(titles.indexOf(best.get(0))) : Optional.empty();
  }

  /** The time that it is a price for, if it names one and no other. */
  Optional<Unit> period() {
    return periods().size() == 1 ? Optional.of(periods().get(0)) : Optional.empty();
  }

  private List<Unit> periods() {
    return words.stream().flatMap(word -> Dimension.PRICE.unit(word).stream()).distinct().toList();
  }

  private boolean has(Set<String> any) {
    return !Collections.disjoint(words, any);
  }

  /** Whether it has no word, but for these, that could make it the price of something else. */
  private boolean saysOnly(Set<String> allowed) {
    return periods().size() < 2
        && words.stream()
            .allMatch(
                word ->
                    Stream.of(PRICE, ON_DEMAND, NEUTRAL, allowed)
                            .anyMatch(set -> set.contains(word))
                        || Dimension.PRICE.unit(word).isPresent()
                        || isCurrency(word));
  }

  private static boolean isCurrency(String word) {
    return word.length() == 3 && Quantity.isCurrency(word.toUpperCase(Locale.ROOT));
  }
}
