package dev.stowage.formats;

import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.spi.Resources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Reads a file of what containers use over time. */
public final class UsageFile {
  private static final Column CONTAINER =
      Column.text("container", "name", "container_name").or("container name pod");
  private static final Column CPU = CommonColumns.CPU.asMeasured();
  private static final Column MEMORY = CommonColumns.MEMORY.asMeasured();
  private static final Layout LAYOUT =
      new Layout(
          Layout.Kind.USAGE,
          List.of(CONTAINER, CommonColumns.TIME, CPU, MEMORY),
          2,
          List.of(),
          List.of());

  /** One row of the file. */
  public interface Entry {
    /** When the use begins, from the start of a simulation. */
    Duration time();

    /** The container's name. */
    String container();

    /** The CPU and memory that it uses until its next row. */
    Resources use();
  }

  private record Parsed(Duration time, String container, Resources use) implements Entry {}

  private UsageFile() {}

  /**
   * The rows, in file order.
   *
   * @param containers the names that a row may have. Other rows are passed over, with a warning
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Entry> read(
      Path file, Set<String> containers, ColumnMapping columns, Consumer<String> warnings) {

    List<Entry> all =
        new Table(file, LAYOUT, columns.headers(), warnings)
            .readExpectingRows(
                row -> new Parsed(row.time(CommonColumns.TIME), row.required(CONTAINER), use(row)));
    List<String> unknown =
        all.stream()
            .map(Entry::container)
            .filter(name -> !containers.contains(name))
            .distinct()
            .toList();
    if (!unknown.isEmpty()) {
      warnings.accept(
          file
              + ": passed over the rows of "
              + unknown.get(0)
              + (unknown.size() > 1 ? " and " + (unknown.size() - 1) + " more" : "")
              + ", which the workload does not have");
    }
    return all.stream().filter(each -> containers.contains(each.container())).toList();
  }

  private static Resources use(Row row) {
    row.required(CPU);
    row.required(MEMORY);
    return CommonColumns.cpuAndMemory(row, CPU, MEMORY);
  }
}
