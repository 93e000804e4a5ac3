package dev.stowage.formats;

import dev.stowage.spi.Resources;
import java.util.List;

/** The columns that machines and containers share. */
final class CommonColumns {
  private static final Column CPU = Column.decimal("cpu", "cpus", "cpu_units", "total_cpu_units");
  private static final Column CPU_MILLI = Column.whole("cpu_milli");
  private static final Column MEMORY =
      Column.whole("memory_mb", "memory_mib", "mem_mb", "total_memory_in_mb");

  private CommonColumns() {}

  static Layout layout(String rows, Column key, List<Column> optional, boolean headerOptional) {
    return new Layout(
        rows,
        List.of(List.of(key), List.of(CPU, CPU_MILLI), List.of(MEMORY)),
        optional,
        headerOptional);
  }

  static Resources resources(Row row) {
    Column cpu = row.has(CPU) ? CPU : CPU_MILLI;
    row.required(cpu);
    row.required(MEMORY);
    return Resources.of(row.scaled(cpu, row.has(CPU) ? 1000 : 1), row.scaled(MEMORY, Resources.MB));
  }
}
