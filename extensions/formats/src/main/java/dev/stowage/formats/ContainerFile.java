package dev.stowage.formats;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Request;
import dev.stowage.formats.internal.table.Column;
import dev.stowage.formats.internal.table.Layout;
import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.table.Table;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Selector;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads a file of containers. */
public final class ContainerFile {
  private static final Column NAME =
      Column.text("name", "container", "container_name")
          .or("name container_name container names pod pod_name job_id job job_name task");
  private static final Column IMAGE = Column.text("image", "image_url");
  private static final Column POLICY = Column.text("policy", "criteria");
  private static final Column PORTS = Column.text("ports", "port", "host_ports");
  private static final Column GPU =
      Column.amount(Dimension.GPU, Unit.ONE, "gpu", "gpus", "num_gpu").or("gpu num_gpus");
  private static final Column GPU_MILLI = Column.whole("gpu_milli");
  private static final Column GPU_MODEL = Column.text("gpu_model", "gpu_spec");
  private static final Column SELECTOR = Column.text("selector", "selectors", "node_selector");
  private static final Column LABELS = Column.text("labels", "label");

  private static final Column CPU_LIMIT =
      Column.amount(Dimension.CPU, Unit.ONE, "cpu_limit").or("cpu_limit cpu_limits");
  private static final Column MEMORY_LIMIT =
      Column.amount(Dimension.MEMORY, Unit.MB, "memory_limit_mb")
          .or("memory_limit memory_limits mem_limit");
  static final Column REVOCABLE = Column.text("revocable");

  /** The optional columns that say where a container can go. */
  static final List<Column> PLACING = List.of(GPU, GPU_MODEL, SELECTOR, PORTS, LABELS);

  static final Layout LAYOUT =
      CommonColumns.layout(
          Layout.Kind.CONTAINERS,
          NAME,
          List.of(
              IMAGE,
              POLICY,
              PORTS,
              GPU,
              GPU_MILLI,
              GPU_MODEL,
              SELECTOR,
              LABELS,
              CPU_LIMIT,
              MEMORY_LIMIT,
              Layout.NAMESPACE),
          List.of());

  private static final Column MACHINE = Column.text("machine").or("machine node");
  private static final Column MOVABLE = Column.text("movable");

  private static final Column REPLICAS = Column.foreignCount("replicas");

  /** The phases of a pod that holds no room. */
  private static final Set<String> ENDED = Set.of("Succeeded", "Completed", "Failed", "Evicted");

  /** One row of the file. */
  public interface Entry {
    /** What the container asks for. */
    Request request();

    /** The id or name of its own policy, if the row gives one. */
    Optional<String> policy();

    /** The machine on which it already runs, if the row gives one. */
    Optional<String> machine();

    /** Whether a rebalancing may move it; true unless the row says otherwise. */
    boolean movable();

    /** The line on which the row starts. */
    long line();
  }

  private record Parsed(
      Request request,
      Optional<String> policy,
      Optional<String> machine,
      boolean movable,
      long line)
      implements Entry {}

  private ContainerFile() {}

  /**
   * The containers, in file order.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Entry> read(Path file, Consumer<String> warnings) {
    return read(file, ColumnMapping.none(), warnings);
  }

  /** The same, for a table whose columns need mapping. */
  public static List<Entry> read(Path file, ColumnMapping columns, Consumer<String> warnings) {
    Layout layout =
        LAYOUT.with(
            Layout.Kind.CONTAINERS,
            List.of(),
            List.of(MACHINE, MOVABLE, REPLICAS, CommonColumns.STATE));
    Table table =
        new Table(file, layout, columns.headers(), warnings)
            .without(row -> ENDED.contains(row.text(CommonColumns.STATE)), "whose pod has ended");
    return (table.has(REPLICAS) ? table.expanded(ContainerFile::replicas) : table)
        .read(ContainerFile::entry);
  }

  private static List<String> replicas(Row row, int most) {
    if (row.text(REPLICAS).isEmpty()) {
      return List.of(row.text(NAME));
    }
    int count = row.count(REPLICAS);
    checkArgument(count <= most, "has too many replicas");
    return IntStream.range(0, count).mapToObj(index -> row.required(NAME) + "-" + index).toList();
  }

  /** From whichever of the columns of a container a file has. */
  static Request request(String name, Row row) {
    Request.Builder request =
        Request.builder(name, CommonColumns.resources(row))
            .limits(CommonColumns.cpuAndMemory(row, CPU_LIMIT, MEMORY_LIMIT))
            .revocable(row.truth(REVOCABLE, false))
            .gpus(gpus(row))
            .labels(row.pairs(LABELS));
    if (!row.text(IMAGE).isEmpty()) {
      request.image(row.text(IMAGE));
    }
    PortLists.read(row.list(PORTS).stream().map(ContainerFile::withoutZeroFraction).toList())
        .forEach(request::port);
    row.pairs(SELECTOR).forEach((key, value) -> request.require(Selector.is(key, value)));
    return request.build();
  }

  static Entry entry(Row row) {
    String namespace = row.text(Layout.NAMESPACE);
    return new Parsed(
        request((namespace.isEmpty() ? "" : namespace + "/") + row.required(NAME), row),
        Optional.of(withoutZeroFraction(row.text(POLICY))).filter(policy -> !policy.isEmpty()),
        Optional.of(row.text(MACHINE)).filter(id -> !id.isEmpty()),
        row.truth(MOVABLE, true),
        row.line());
  }

  /** Data frames write a column of whole numbers with gaps as 8080.0. */
  private static String withoutZeroFraction(String text) {
    return text.replaceFirst("^(\\d+)[.,]0$", "$1");
  }

  private static GpuRequest gpus(Row row) {
    long milli = row.scaled(GPU, 1000);
    if (row.saturates() && milli / GpuRequest.WHOLE > Integer.MAX_VALUE) {
      return GpuRequest.whole(Integer.MAX_VALUE);
    }
    if (!row.text(GPU_MILLI).isEmpty()) {
      // The openb form: a count of devices, and the thousandths needed of each.
      int each = row.count(GPU_MILLI);
      boolean share = milli == GpuRequest.WHOLE && each > 0 && each <= GpuRequest.WHOLE;
      if (!share && each != (milli == 0 ? 0 : GpuRequest.WHOLE)) {
        throw row.error(
            GPU_MILLI, "must be 0 with no GPU, 1 to 1000 with one, and 1000 with several");
      }
      milli = share ? each : milli;
    }
    if (milli == 0 && !row.text(GPU_MODEL).isEmpty()) {
      throw row.error(GPU_MODEL, "is given, but the container asks for no GPU");
    }
    if (milli > GpuRequest.WHOLE && milli % GpuRequest.WHOLE != 0) {
      throw row.error(GPU, "must be whole devices, or a share of one such as 0.25");
    }
    if (milli / GpuRequest.WHOLE > Integer.MAX_VALUE) {
      throw row.error(GPU, "is too large");
    }
    GpuRequest gpus =
        milli % GpuRequest.WHOLE == 0
            ? GpuRequest.whole((int) (milli / GpuRequest.WHOLE))
            : GpuRequest.share((int) milli);
    return gpus.ofModels(row.list(GPU_MODEL));
  }
}
