package dev.stowage.formats.internal.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What a number measures, and the units that it may have. */
public enum Dimension {
  NUMBER("a plain number"),
  CPU("cores, such as 2, 0.5 or 500m"),
  MEMORY("a size, such as 512Mi or 4 GB"),
  GPU("a number of devices"),
  TIME("a time, such as 90s, 1h30m or 1:30:00"),
  PRICE("a price for some time, such as 0.05 or $36.50 monthly");

  /** A twelfth of a year, as the cloud vendors count it. */
  private static final int HOURS_IN_A_MONTH = 730;

  static {
    CPU.add(Unit.ONE, "core cores cpu cpus vcpu vcpus vcore vcores count");
    CPU.add(Unit.MILLI, "m milli millis mcpu millicpu millicpus millicore millicores mcores");
    CPU.add(Unit.of("1e-6"), "u");
    CPU.add(Unit.of("1e-9"), "n nanocores");
    GPU.add(Unit.ONE, "gpu gpus count devices");
    MEMORY.add(Unit.WHOLE, "b byte bytes");
    MEMORY.add(Unit.binary(1), "k ki kb kib kilobytes kibibytes");
    MEMORY.add(Unit.MB, "m mi mb mib megabytes mebibytes");
    MEMORY.add(Unit.GB, "g gi gb gib gigabytes gibibytes");
    MEMORY.add(Unit.binary(4), "t ti tb tib terabytes tebibytes");
    MEMORY.add(Unit.binary(5), "p pi pb pib");
    TIME.add(Unit.of("0.001"), "ms millis millisecond milliseconds");
    period(1, "s sec secs second seconds", "secondly");
    period(60, "m min mins minute minutes", "minutely");
    period(3600, "h hr hrs hour hours", "hourly");
    period(86_400, "d day days", "daily");
    period(604_800, "w week weeks", "weekly");
    // A price for each "m" is more likely for a month than for a minute.
    PRICE.units.remove("m");
    PRICE.add(each(3600 * HOURS_IN_A_MONTH), "mo month monthly");
    PRICE.add(each(3600 * HOURS_IN_A_MONTH * 12), "yr year yearly annual annually");
  }

  private final String example;

  @SuppressWarnings("ImmutableEnumChecker") // Filled once, as the class is initialised.
  private final Map<String, Unit> units = new HashMap<>();

  Dimension(String example) {
    this.example = example;
  }

  private static void period(int seconds, String words, String adverb) {
    TIME.add(new Unit(BigDecimal.valueOf(seconds), false), words);
    PRICE.add(each(seconds), words + " " + adverb);
  }

  private static Unit each(int seconds) {
    return new Unit(
        BigDecimal.valueOf(3600).divide(BigDecimal.valueOf(seconds), MathContext.DECIMAL128),
        false);
  }

  private void add(Unit unit, String words) {
    for (String word : words.split(" ", -1)) {
      units.put(word, unit);
    }
  }

  /** The unit of that name, in any case. */
  public Optional<Unit> unit(String word) {
    return Optional.ofNullable(units.get(word.toLowerCase(Locale.ROOT)));
  }

  /** The unit of a number that has none, where only one is likely. */
  public Optional<Unit> impliedUnit() {
    return this == MEMORY || this == TIME ? Optional.empty() : Optional.of(Unit.ONE);
  }

  /** What to write, for an error. */
  public String example() {
    return example;
  }
}
