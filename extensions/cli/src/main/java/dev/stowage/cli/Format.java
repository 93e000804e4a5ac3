package dev.stowage.cli;

import java.util.Locale;

/** What {@code --output} can be. */
enum Format {
  TABLE,
  JSON,
  CSV;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
