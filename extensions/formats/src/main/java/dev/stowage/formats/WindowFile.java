package dev.stowage.formats;

import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.scheduler.Window;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Reads a file of reserved windows, for a simulation. Time zero is {@link Instant#EPOCH}. */
public final class WindowFile {
  private static final Column NAME = Column.text("name", "reservation");
  private static final Column QUEUE = Column.text("queue");
  private static final Column START = Column.seconds("start_s").or("start");
  private static final Column END = Column.seconds("end_s").or("end");
  private static final Column COUNT = Column.whole("count");
  private static final Layout LAYOUT =
      CommonColumns.layout(Layout.Kind.RESERVATIONS, NAME, ContainerFile.PLACING, List.of())
          .with(Layout.Kind.RESERVATIONS, List.of(QUEUE, START, END, COUNT), List.of());

  private WindowFile() {}

  /**
   * The windows, in file order.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Window> read(Path file, ColumnMapping columns, Consumer<String> warnings) {
    return new Table(file, LAYOUT, columns.headers(), warnings)
        .readExpectingRows(WindowFile::window);
  }

  private static Window window(Row row) {
    row.required(COUNT);
    return Window.of(
        ContainerFile.request(row.required(NAME), row),
        row.count(COUNT),
        row.required(QUEUE),
        Instant.EPOCH.plus(row.time(START)),
        Instant.EPOCH.plus(row.time(END)));
  }
}
