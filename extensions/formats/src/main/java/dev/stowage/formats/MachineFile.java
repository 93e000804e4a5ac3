package dev.stowage.formats;

import dev.stowage.core.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Reads a file of machines. */
public final class MachineFile {
  private static final Column ID = Column.text("id", "sn", "machine", "machine_id");
  private static final Column GPU = Column.whole("gpu", "gpus");
  private static final Column GPU_MODEL = Column.text("gpu_model", "model");
  private static final Column LABELS = Column.text("labels", "label");
  private static final Layout LAYOUT =
      CommonColumns.layout("machines", ID, List.of(GPU, GPU_MODEL, LABELS), true);

  private MachineFile() {}

  /**
   * The machines, in file order.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing, ambiguous or wrong
   */
  public static List<Machine> read(Path file, Consumer<String> warnings) {
    return Table.read(file, LAYOUT, warnings, MachineFile::machine);
  }

  private static Machine machine(Row row) {
    return Machine.builder(row.required(ID), CommonColumns.resources(row))
        .gpus(row.count(GPU), row.text(GPU_MODEL))
        .labels(row.pairs(LABELS))
        .build();
  }
}
