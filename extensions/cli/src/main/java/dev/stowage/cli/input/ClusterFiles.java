package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.MachineFile;
import dev.stowage.kubernetes.ManifestReader;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.workloads.MachineType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that name a cluster's files. Any of them may be left out. */
public final class ClusterFiles {
  /** Machines, and the requests of all containers, whether they wait or run. */
  public record Contents(List<Machine> machines, List<Request> requests) {}

  @Option(
      names = "--machines",
      paramLabel = "CSV",
      description = "Machines, with the columns id, cpu and memory_mb.")
  @Nullable Path machines;

  @Option(
      names = "--containers",
      paramLabel = "CSV",
      description = "Containers, with the columns name, cpu and memory_mb.")
  @Nullable Path containers;

  @Option(
      names = {"-f", "--filename"},
      arity = "1..*",
      paramLabel = "FILE",
      description = "Kubernetes manifests or dumps: files, folders, or - for standard input.")
  List<Path> manifests = new ArrayList<>();

  @Mixin private ColumnOption columns = new ColumnOption();

  List<MachineType> readTypes(Path file, Streams streams) {
    return MachineFile.readTypes(file, columns.of("machine-types"), streams::warn);
  }

  List<Machine> readMachines(Streams streams) {
    return machines == null
        ? List.of()
        : MachineFile.read(machines, columns.of("machines"), streams::warn);
  }

  List<ContainerFile.Entry> readContainers(Streams streams) {
    return containers == null
        ? List.of()
        : ContainerFile.read(containers, columns.of("containers"), streams::warn);
  }

  Manifests readManifests(ManifestReader reader, Streams streams) {
    for (Path path : manifests) {
      if (path.toString().equals("-")) {
        reader.read("standard input", streams.in());
      } else {
        reader.read(path);
      }
    }
    return reader.finish();
  }

  public Contents readAll(Streams streams) {
    List<Machine> all = readMachines(streams);
    List<Request> requests =
        new ArrayList<>(
            readContainers(streams).stream().map(ContainerFile.Entry::request).toList());
    if (!manifests.isEmpty()) {
      Manifests read = readManifests(new ManifestReader(streams::warn).addMachines(all), streams);
      Snapshot cluster = read.toCluster(Cluster.builder()).snapshot();
      all = cluster.machines().stream().map(MachineStatus::machine).toList();
      requests.addAll(read.pending());
      cluster.containers().forEach(container -> requests.add(container.request()));
    }
    checkArgument(
        !all.isEmpty()
            || !requests.isEmpty()
            || (machines == null && containers == null && manifests.isEmpty()),
        "the files have no machines and no containers");
    return new Contents(all, requests);
  }
}
