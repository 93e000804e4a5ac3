package dev.stowage.formats;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Machine;
import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.formats.internal.text.HostList;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import dev.stowage.spi.Taint;
import dev.stowage.workloads.MachineType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a file of machines, or of machine types. */
public final class MachineFile {
  private static final Column ID =
      Column.text("id", "sn", "machine", "machine_id")
          .or("id machine_id machine hostnames hostname host node_name node nodelist name server");
  private static final Column GPU =
      Column.amount(Dimension.GPU, Unit.WHOLE, "gpu", "gpus").or("gpu num_gpus accelerator_count");
  private static final Column GPU_MODEL =
      Column.text("gpu_model", "model").or("gpu_model gpu_type gpu_name accelerator_name");

  /** Slurm's generic resources, such as {@code gpu:a100:4(S:0-1)}. */
  private static final Column GRES = Column.foreign("gres");

  private static final Pattern GRES_GPUS = Pattern.compile("gpu(?::([^:]+))?:(\\d{1,5})");

  /** Slurm's and kubectl's states of a node that takes no work. */
  private static final Pattern UNUSABLE =
      Pattern.compile(
          "(?i)down|drain|drng|fail|maint|inval|futr|future|unk|notready|ready,schedulingdisabled");

  private static final Column GPU_GROUPS = Column.text("gpu_groups");
  private static final Pattern DEVICES = Pattern.compile("(\\d{1,5})(?:[-\u2013](\\d{1,5}))?");
  private static final Column LABELS = Column.text("labels", "label");
  private static final Column TAINTS = Column.text("taints", "taint");
  private static final Pattern TAINT =
      Pattern.compile("([^=:]+)(?:=([^=:]*))?:(NoSchedule|PreferNoSchedule|NoExecute)");
  private static final Pattern BETWEEN_TAINTS = Pattern.compile("(?<=Schedule|Execute),\\s*");
  static final Column PRICE = Column.amount(Dimension.PRICE, Unit.ONE, "price_per_hour");
  private static final Column.Family METRIC = new Column.Family("metric", Unit.ONE);

  private static final Column MAX_CPU_LIMITS =
      Column.amount(Dimension.CPU, Unit.ONE, "max_cpu_limits").or("max_cpu_limits");
  private static final Column MAX_MEMORY_LIMITS =
      Column.amount(Dimension.MEMORY, Unit.MB, "max_memory_limits_mb").or("max_memory_limits");
  private static final List<Column> OPTIONAL =
      List.of(GPU, GPU_MODEL, GPU_GROUPS, LABELS, TAINTS, MAX_CPU_LIMITS, MAX_MEMORY_LIMITS);
  private static final Layout LAYOUT =
      CommonColumns.layout(Layout.Kind.MACHINES, ID, OPTIONAL, List.of(METRIC))
          .with(Layout.Kind.MACHINES, List.of(), List.of(PRICE, GRES, CommonColumns.STATE));

  static final Column TYPE =
      Column.text("type", "name", "machine_type", "instance_type")
          .or(
              "api_name instance_type machine_type instance_name vm_size instance_size name type instance size sku plan");

  private static final Column BOOT = Column.seconds("boot_s").or("boot boot_time");
  private static final Column MAX = Column.whole("max");
  private static final Column SPOT = Column.text("spot");
  private static final Layout TYPES =
      CommonColumns.layout(Layout.Kind.MACHINE_TYPES, TYPE, OPTIONAL, List.of(METRIC))
          .with(Layout.Kind.MACHINE_TYPES, List.of(PRICE), List.of(BOOT, MAX, SPOT));

  private record Priced(Machine without, Machine withPrice) {}

  private MachineFile() {}

  /**
   * The machines, in file order.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Machine> read(Path file, Consumer<String> warnings) {
    return read(file, ColumnMapping.none(), warnings);
  }

  /** The same, for a table whose columns need mapping. */
  public static List<Machine> read(Path file, ColumnMapping columns, Consumer<String> warnings) {
    Table table = new Table(file, LAYOUT, columns.headers(), warnings);
    if (table.header().isFromSinfo()) {
      table.expanded((row, most) -> HostList.expand(row.text(ID), most));
    }
    table.without(
        row -> UNUSABLE.matcher(row.text(CommonColumns.STATE)).lookingAt(),
        "whose state takes no work");
    Function<Row, Double> prices = inOneCurrency(MachineFile::price);
    List<InputException> badPrices = new ArrayList<>();
    List<Priced> rows =
        table.read(
            row -> {
              Machine machine = machine(row, ID);
              try {
                return new Priced(
                    machine,
                    row.text(PRICE).isEmpty()
                        ? machine
                        : machine.toBuilder().pricePerHour(prices.apply(row)).build());
              } catch (InputException e) {
                badPrices.add(e);
                return new Priced(machine, machine);
              }
            });
    // Files with such a column were read before it had a meaning, and must still be.
    badPrices.stream()
        .limit(1)
        .forEach(bad -> warnings.accept(bad.getMessage() + "; so the column is passed over"));
    return rows.stream().map(badPrices.isEmpty() ? Priced::withPrice : Priced::without).toList();
  }

  /**
   * The machine types of a file that has a type and a price in place of an id, in file order. It
   * may be a vendor's price list, whose rows with no price are left out.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<MachineType> readTypes(Path file, Consumer<String> warnings) {
    return readTypes(file, ColumnMapping.none(), warnings);
  }

  /** The same, for a table whose columns need mapping. */
  public static List<MachineType> readTypes(
      Path file, ColumnMapping columns, Consumer<String> warnings) {
    return new Table(file, TYPES, columns.headers(), warnings)
        .without(row -> row.text(PRICE).chars().noneMatch(Character::isDigit), "with no price")
        .readExpectingRows(inOneCurrency(MachineFile::type));
  }

  static <T> Function<Row, T> inOneCurrency(Function<Row, T> converter) {
    Set<String> currencies = new HashSet<>();
    return row -> {
      row.currency(PRICE).ifPresent(currencies::add);
      if (currencies.size() > 1) {
        throw row.error(PRICE, "is in another currency than the prices above");
      }
      return converter.apply(row);
    };
  }

  private static MachineType type(Row row) {
    MachineType type = MachineType.of(machine(row, TYPE), price(row));
    // In a vendor's list, a column of that name may hold the spot price.
    boolean spotPrice = !row.isOwn() && row.text(SPOT).matches("(?![01]$).*\\d.*|(?i)unavailable");
    type = !spotPrice && row.truth(SPOT, false) ? type.withSpot(true) : type;
    type = row.text(BOOT).isEmpty() ? type : type.withBootTime(row.time(BOOT));
    return row.text(MAX).isEmpty() ? type : type.withMax(row.count(MAX));
  }

  private static Machine machine(Row row, Column key) {
    Machine.Builder machine =
        Machine.builder(row.required(key), CommonColumns.resources(row))
            .gpus(row.count(GPU), row.text(GPU_MODEL))
            .gpuGroups(row.list(GPU_GROUPS).stream().map(group -> devices(row, group)).toList())
            .maxLimits(CommonColumns.cpuAndMemory(row, MAX_CPU_LIMITS, MAX_MEMORY_LIMITS))
            .labels(row.pairs(LABELS));
    addGresGpus(row, machine);
    row.list(TAINTS).stream()
        .flatMap(BETWEEN_TAINTS::splitAsStream)
        .forEach(text -> machine.taint(taint(row, text)));

    row.given(METRIC)
        .forEach((name, column) -> machine.metric(name, row.number(column).doubleValue()));
    return machine.build();
  }

  private static void addGresGpus(Row row, Machine.Builder machine) {
    List<String> entries =
        Stream.of(row.text(GRES).replaceAll("\\([^()]*+\\)", "").split(",", -1))
            .filter(entry -> entry.equals("gpu") || entry.startsWith("gpu:"))
            .toList();
    for (String entry : entries) {
      Matcher gpus = GRES_GPUS.matcher(entry);
      if (entries.size() > 1 || !gpus.matches()) {
        throw row.error(
            GRES,
            "must have one model of GPU and its count, such as gpu:a100:4; did sinfo cut it short?");
      }
      machine.gpus(Integer.parseInt(gpus.group(2)), requireNonNullElse(gpus.group(1), ""));
    }
  }

  private static List<Integer> devices(Row row, String group) {
    List<Integer> devices = new ArrayList<>();
    for (String part : group.replaceAll("\\s*([-\u2013])\\s*", "$1").split("\\s+", -1)) {
      Matcher range = DEVICES.matcher(part);
      int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
      int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (first < 0 || last < first) {
        throw row.error(GPU_GROUPS, "must be such as 0-3|4-7, or 0 2|1 3");
      }
      IntStream.rangeClosed(first, last).forEach(devices::add);
    }
    return devices;
  }

  static double price(Row row) {
    row.required(PRICE);
    BigDecimal price = row.number(PRICE);
    if (price.signum() < 0) {
      throw row.error(PRICE, "is negative");
    }
    return price.doubleValue();
  }

  private static Taint taint(Row row, String text) {
    Matcher parts = TAINT.matcher(text);
    if (!parts.matches()) {
      throw row.error(TAINTS, "must be such as dedicated=gpu:NoSchedule|spot:PreferNoSchedule");
    }
    return new Taint(
        parts.group(1),
        requireNonNullElse(parts.group(2), ""),
        switch (parts.group(3)) {
          case "NoSchedule" -> Taint.Effect.NO_SCHEDULE;
          case "NoExecute" -> Taint.Effect.NO_EXECUTE;
          default -> Taint.Effect.PREFER_NO_SCHEDULE;
        });
  }
}
