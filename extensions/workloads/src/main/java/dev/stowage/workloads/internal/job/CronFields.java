package dev.stowage.workloads.internal.job;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.DayOfWeek;
import java.time.Month;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a cron schedule as five fields of numbers, since the library knows only some names. */
final class CronFields {
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@HOURLY", "0 * * * *",
          "@DAILY", "0 0 * * *",
          "@MIDNIGHT", "0 0 * * *",
          "@WEEKLY", "0 0 * * 0",
          "@MONTHLY", "0 0 1 * *",
          "@YEARLY", "0 0 1 1 *",
          "@ANNUALLY", "0 0 1 1 *");
  private static final Pattern NAMED =
      Pattern.compile("([A-Z]+|\\d{1,2})(?:-([A-Z]+|\\d{1,2}))?(?:/([1-9]\\d?))?");

  private CronFields() {}

  static String[] of(String schedule) {
    String text = schedule.strip().toUpperCase(Locale.ROOT);
    checkArgument(
        !text.startsWith("@") || NICKNAMES.containsKey(text),
        "those with an @ are @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually");
    String[] fields = NICKNAMES.getOrDefault(text, text).split("\\s+", -1);
    checkArgument(
        fields.length == 5, "it needs five fields: minute, hour, day, month and day of week");
    fields[3] = numbered(fields[3], List.of(Month.values()), "month");
    fields[4] = numbered(fields[4], List.of(DayOfWeek.values()), "day");
    return fields;
  }

  private static String numbered(String field, List<? extends Enum<?>> names, String what) {
    return Stream.of(field.split(",", -1))
        .map(item -> item.matches(".*[A-Z].*") ? listed(item, names, what) : item)
        .collect(Collectors.joining(","));
  }

  /** A range may run over the end of the week or the year, as FRI-MON does. */
  private static String listed(String item, List<? extends Enum<?>> names, String what) {
    Matcher parts = NAMED.matcher(item);
    checkArgument(parts.matches(), "%s is no %s, and no range of them", item, what);
    int count = names.size();
    int first = number(parts.group(1), names, what);
    int step = parts.group(3) == null ? 1 : Integer.parseInt(parts.group(3));
    int last =
        parts.group(2) != null
            ? number(parts.group(2), names, what)
            : parts.group(3) == null ? first : count;
    // From a Sunday, a step with no end runs through the week.
    boolean wholeWeek =
        what.equals("day")
            && first % count == 0
            && parts.group(2) == null
            && parts.group(3) != null;
    int length =
        wholeWeek || last - first == count ? count - 1 : Math.floorMod(last - first, count);
    return IntStream.iterate(0, passed -> passed <= length, passed -> passed + step)
        .mapToObj(passed -> Integer.toString(Math.floorMod(first + passed - 1, count) + 1))
        .collect(Collectors.joining(","));
  }

  /** From 1, for January or Monday. A name may be cut to three letters or more. */
  private static int number(String word, List<? extends Enum<?>> names, String what) {
    int number =
        Character.isDigit(word.charAt(0))
            ? Integer.parseInt(word)
            : names.stream()
                .filter(name -> word.length() >= 3 && name.name().startsWith(word))
                .mapToInt(name -> names.indexOf(name) + 1)
                .findFirst()
                .orElse(-1);
    checkArgument(
        number >= (what.equals("day") ? 0 : 1) && number <= names.size(),
        "%s is no %s",
        word,
        what);
    return number;
  }
}
