package dev.stowage.cli.input;

import dev.stowage.formats.ColumnMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** {@code --column}, which maps the columns of any of a command's tables. */
public final class ColumnOption {
  private static final Pattern FORM =
      Pattern.compile(
          "(?s)(machines|containers|machine-types|prices|workload|usage|reservations)\\.([^=]+)=(.*)");

  @Option(
      names = "--column",
      paramLabel = "TABLE.COLUMN=HEADER",
      description =
          "Read a table's column as one of ours, as in machines.memory_gb=RAM. TABLE is the flag that names the file.")
  private List<String> given = new ArrayList<>();

  /** The mapping for the table that a flag names. */
  public ColumnMapping of(String table) {
    ColumnMapping mapping = ColumnMapping.none();
    for (String each : given) {
      Matcher parts = FORM.matcher(each);
      if (parts.matches() && parts.group(1).equals(table)) {
        mapping = mapping.with(parts.group(2), parts.group(3));
      }
    }
    return mapping;
  }

  /** Refuses a mapping that is malformed, or is for a table that the command was not given. */
  public static void check(ParseResult command) {
    for (String each : command.<List<String>>matchedOptionValue("--column", List.of())) {
      Matcher parts = FORM.matcher(each);
      if (!parts.matches() || !command.hasMatchedOption("--" + parts.group(1))) {
        throw new ParameterException(
            command.commandSpec().commandLine(),
            "--column "
                + each
                + " must start with the name of a flag that gives a table, as machines.memory_gb=RAM does with --machines");
      }
    }
  }
}
