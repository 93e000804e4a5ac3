package dev.stowage.formats;

import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that machines and containers share. */
final class CommonColumns {
  private static final Column CPU =
      Column.decimal("cpu", "cpus", "vcpu", "vcpus", "cpu_units", "total_cpu_units");
  private static final Column CPU_MILLI = Column.whole("cpu_milli");
  private static final Column MEMORY =
      Column.whole("memory_mb", "memory_mib", "mem_mb", "total_memory_in_mb");

  private static final Column MEMORY_GB = Column.decimal("memory_gb", "memory_gib");

  private static final Column.Family RESOURCE = new Column.Family("resource", Column.Kind.WHOLE);
  private static final Set<String> WITH_OWN_COLUMNS =
      Set.of(Resources.CPU, Resources.MEMORY, Resources.GPU);

  private CommonColumns() {}

  static Layout layout(
      String rows,
      Column key,
      List<Column> optional,
      List<Column.Family> families,
      boolean headerOptional) {
    return new Layout(
        rows,
        List.of(List.of(key), List.of(CPU, CPU_MILLI), List.of(MEMORY, MEMORY_GB)),
        1,
        optional,
        Stream.concat(Stream.of(RESOURCE), families.stream()).toList(),
        headerOptional);
  }

  static Resources resources(Row row) {
    Column cpu = row.has(CPU) ? CPU : CPU_MILLI;
    row.required(cpu);
    row.required(row.has(MEMORY) ? MEMORY : MEMORY_GB);
    Resources resources =
        Resources.of(
            row.scaled(cpu, row.has(CPU) ? 1000 : 1),
            row.has(MEMORY)
                ? row.scaled(MEMORY, Resources.MB)
                : row.rounded(MEMORY_GB, 1024 * Resources.MB));
    for (Map.Entry<String, Column> named : row.given(RESOURCE).entrySet()) {
      if (WITH_OWN_COLUMNS.contains(named.getKey().toLowerCase(Locale.ROOT))) {
        throw row.error(named.getValue(), "belongs in a column of its own: cpu, memory_mb or gpu");
      }
      resources = resources.with(named.getKey(), row.scaled(named.getValue(), 1));
    }
    return resources;
  }
}
