package dev.stowage.cli.output;

import java.util.Locale;
import picocli.CommandLine.Option;

/** {@code --output}, which every command has. */
public final class Output {
  public enum Format {
    TABLE,
    JSON,
    CSV;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "table (the default), json, or csv where the result is rows.")
  public Format format = Format.TABLE;
}
