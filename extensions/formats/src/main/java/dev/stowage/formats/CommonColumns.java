package dev.stowage.formats;

import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that several kinds of file share. */
final class CommonColumns {
  static final Column CPU =
      Column.amount(
              Dimension.CPU,
              Unit.ONE,
              "cpu",
              "cpus",
              "vcpu",
              "vcpus",
              "cpu_units",
              "total_cpu_units")
          .alsoIn(Unit.MILLI, "cpu_milli")
          .or(
              "cpu cpus vcpu vcpus virtual_cpus cores vcores ncpus num_cpus number_of_cores guest_cpus cpu_request cpu_requests cpu_req cpu_allocatable allocatable_cpu cpu_capacity");
  static final Column MEMORY =
      Column.amount(
              Dimension.MEMORY, Unit.MB, "memory_mb", "memory_mib", "mem_mb", "total_memory_in_mb")
          .alsoIn(Unit.GB, "memory_gb", "memory_gib")
          .or(
              "memory mem ram instance_memory total_memory memory_size ram_size memory_request memory_requests mem_request mem_req memory_allocatable allocatable_memory memory_capacity");

  static final Column STATE = Column.foreign("state").or("state status phase");
  static final Column TIME = Column.seconds("time_s").or("time");

  private static final Column.Family RESOURCE = new Column.Family("resource", Unit.WHOLE);
  private static final Set<String> WITH_OWN_COLUMNS =
      Set.of(Resources.CPU, Resources.MEMORY, Resources.GPU);

  private CommonColumns() {}

  static Layout layout(
      Layout.Kind kind, Column key, List<Column> optional, List<Column.Family> families) {
    return new Layout(
        kind,
        List.of(key, CPU, MEMORY),
        1,
        optional,
        Stream.concat(Stream.of(RESOURCE), families.stream()).toList());
  }

  static Resources cpuAndMemory(Row row, Column cpu, Column memory) {
    return Resources.of(row.scaled(cpu, 1000), row.scaled(memory, 1));
  }

  static Resources resources(Row row) {
    row.required(CPU);
    row.required(MEMORY);
    Resources resources = cpuAndMemory(row, CPU, MEMORY);
    for (Map.Entry<String, Column> named : row.given(RESOURCE).entrySet()) {
      if (WITH_OWN_COLUMNS.contains(named.getKey().toLowerCase(Locale.ROOT))) {
        throw row.error(named.getValue(), "belongs in a column of its own: cpu, memory_mb or gpu");
      }
      resources = resources.with(named.getKey(), row.scaled(named.getValue(), 1));
    }
    return resources;
  }
}
