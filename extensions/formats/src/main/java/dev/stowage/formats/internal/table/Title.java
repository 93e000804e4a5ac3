package dev.stowage.formats.internal.table;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One cell of a header. Case, spacing and punctuation do not matter, so "Memory (MB)" is {@code
 * memory_mb}, but a sign such as % is a unit.
 *
 * @param bare its letters and digits, in lower case
 * @param sign its first sign of a share or a currency, or empty
 */
record Title(String text, String bare, String sign) {
  private static final Pattern DECORATION = Pattern.compile("[^\\p{L}\\p{N}]");
  private static final Pattern SIGN = Pattern.compile("[%\uFF05\u2030\\p{Sc}]");
  private static final Pattern BRACKETS = Pattern.compile("([^(\\[]++)[(\\[]([^)\\]]++)[)\\]]");

  static Title of(String text) {
    Matcher sign = SIGN.matcher(text);
    return new Title(text, bare(text), sign.find() ? sign.group() : "");
  }

  static String bare(String name) {
    return DECORATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  Optional<String> lastOfSeveralWords() {
    List<String> words = DECORATION.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
    return words.size() > 1 ? Optional.of(words.get(words.size() - 1)) : Optional.empty();
  }

  /** What stands in brackets after this word, if the title is no more than that. */
  Optional<String> bracketsAfter(String word) {
    Matcher parts = BRACKETS.matcher(text);
    return parts.matches() && bare(parts.group(1)).equals(word)
        ? Optional.of(parts.group(2))
        : Optional.empty();
  }
}
