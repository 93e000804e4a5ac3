package dev.stowage.cli;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.formats.ColumnMapping;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.InputException;
import dev.stowage.formats.MachineFile;
import dev.stowage.formats.PriceFile;
import dev.stowage.formats.QueueFile;
import dev.stowage.formats.ScenarioFile;
import dev.stowage.formats.UsageFile;
import dev.stowage.formats.WindowFile;
import dev.stowage.formats.WorkloadFile;
import dev.stowage.kubernetes.ManifestException;
import dev.stowage.kubernetes.ManifestReader;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.MachineType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The target of {@code .ci/fuzz}: a reader may take any bytes or refuse them, and do nothing else.
 */
public final class Fuzz {

  /** By the name of the folder that has its seeds. */
  static final Map<String, Consumer<Path>> READERS =
      Map.of(
          "machines",
          file -> MachineFile.read(file, Fuzz::ignore),
          "machine-types",
          file -> MachineFile.readTypes(file, Fuzz::ignore),
          "containers",
          file -> ContainerFile.read(file, Fuzz::ignore),
          "workload",
          file -> WorkloadFile.read(file, Fuzz::ignore),
          "reservations",
          file -> WindowFile.read(file, ColumnMapping.none(), Fuzz::ignore),
          "usage",
          file -> UsageFile.read(file, Set.of("web"), ColumnMapping.none(), Fuzz::ignore),
          "prices",
          file ->
              PriceFile.read(
                  file,
                  List.of(MachineType.of(Machine.of("small", Resources.ofUnits(1, 1)), 1)),
                  ColumnMapping.none(),
                  Fuzz::ignore),
          "queues",
          file -> QueueFile.read(file, Fuzz::ignore),
          "scenario",
          file -> ScenarioFile.read(file, Fuzz::ignore),
          "manifests",
          file ->
              new ManifestReader(Fuzz::ignore).read(file).finish().toCluster(Cluster.builder()));

  private static Consumer<Path> reader;
  private static Path file;

  private Fuzz() {}

  public static void fuzzerInitialize(String[] readerAndFile) {
    reader = READERS.get(readerAndFile[0]);
    file = Path.of(readerAndFile[1]);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    takes(reader, Files.write(file, input));
  }

  /** Whether the file was read. A refusal must name it. */
  static boolean takes(Consumer<Path> reader, Path file) {
    try {
      reader.accept(file);
      return true;
    } catch (InputException | ManifestException refusal) {
      if (!refusal.getMessage().startsWith(file.toString())) {
        throw new AssertionError("the refusal does not name the file", refusal);
      }
      return false;
    }
  }

  private static void ignore(String warning) {}
}
