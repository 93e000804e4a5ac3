package dev.stowage.reports.internal.shared;

import java.util.regex.Pattern;

/** Keeps names from input as text, wherever they are written. */
public final class SafeText {
  /** Control characters, line separators, and the marks that reorder text. */
  private static final Pattern ACTIVE =
      Pattern.compile("[\\p{Cc}\\u2028\\u2029\\u202A-\\u202E\\u2066-\\u2069]");

  private static final Pattern FORMULA = Pattern.compile("\\s*[=+@-]");
  private static final Pattern INTEGER = Pattern.compile("-\\d+");

  private SafeText() {}

  /**
   * For a message that may quote a mistyped argument. All that follows goes too, as a password can
   * have any character.
   */
  public static String withoutPasswords(String text) {
    return text.replaceAll("(?s)(:/+[^/:@\\s]*:)\\S*@", "$1***@")
        .replaceAll("(?is)(password=)(?!SECRET$).*", "$1***");
  }

  public static String forTerminal(String text) {
    return ACTIVE
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  /** A spreadsheet shows a cell that starts with an apostrophe, and does not run it. */
  public static String forCsv(String text) {
    return (FORMULA.matcher(text).lookingAt() && !INTEGER.matcher(text).matches() ? "'" : "")
        + forTerminal(text);
  }
}
