package dev.stowage.formats;

import static java.util.stream.Collectors.toSet;

import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.workloads.MachineType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Reads a file of prices that change over time. */
public final class PriceFile {
  private static final Layout LAYOUT =
      new Layout(
          Layout.Kind.PRICES,
          List.of(MachineFile.TYPE, CommonColumns.TIME, MachineFile.PRICE),
          2,
          List.of(),
          List.of());

  /** One row of the file. */
  public interface Entry {
    /** When the price begins, from the start of a simulation. */
    Duration time();

    /** The name of the machine type. */
    String type();

    /** What an hour of one machine costs from then on. */
    double pricePerHour();
  }

  private record Parsed(Duration time, String type, double pricePerHour) implements Entry {}

  private PriceFile() {}

  /**
   * The changes, in file order.
   *
   * @param types those that a row may name
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Entry> read(
      Path file, List<MachineType> types, ColumnMapping columns, Consumer<String> warnings) {
    Set<String> names = types.stream().map(MachineType::name).collect(toSet());

    return new Table(file, LAYOUT, columns.headers(), warnings)
        .readExpectingRows(
            MachineFile.<Entry>inOneCurrency(
                row -> {
                  Parsed price =
                      new Parsed(
                          row.time(CommonColumns.TIME),
                          row.required(MachineFile.TYPE),
                          MachineFile.price(row));
                  if (!names.contains(price.type)) {
                    throw row.error(MachineFile.TYPE, "is not among the machine types");
                  }
                  return price;
                }));
  }
}
