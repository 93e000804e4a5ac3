package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.InputException;
import dev.stowage.formats.MachineFile;
import dev.stowage.kubernetes.ManifestReader;
import dev.stowage.kubernetes.Manifests;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options from which {@code place} and {@code explain} get a cluster and its waiting
 * containers.
 */
final class Inputs {
  /** A container to place, and the name of the policy to place it with. */
  record Waiting(Request request, String policy) {}

  /** See {@link Manifests#onceBound}. */
  record Loaded(Cluster cluster, List<Waiting> waiting, UnaryOperator<Request> onceBound) {}

  @Option(
      names = "--machines",
      paramLabel = "CSV",
      description = "Machines, with the columns id, cpu and memory_mb.")
  private @Nullable Path machines;

  @Option(
      names = "--containers",
      paramLabel = "CSV",
      description = "Containers, with the columns name, cpu and memory_mb.")
  private @Nullable Path containers;

  @Option(
      names = {"-f", "--filename"},
      arity = "1..*",
      paramLabel = "FILE",
      description = "Kubernetes manifests or dumps: files, folders, or - for standard input.")
  private List<Path> manifests = new ArrayList<>();

  @Option(
      names = "--policy",
      paramLabel = "ID|NAME",
      description = "The policy for containers that name none. Default: 0, or kubernetes with -f.")
  private @Nullable String policy;

  @Mixin private ClusterOptions options = new ClusterOptions();

  Loaded load(Streams streams) {
    checkArgument(
        !manifests.isEmpty() || (machines != null && containers != null),
        "give --machines and --containers, or -f with Kubernetes manifests");
    Policies policies = options.policies(streams);
    String chosen = policy != null ? policy : manifests.isEmpty() ? "0" : "kubernetes";
    Cluster.Builder builder = options.builder(policies, chosen);

    List<Machine> listed = machines == null ? List.of() : MachineFile.read(machines, streams::warn);
    List<Waiting> waiting = new ArrayList<>();
    List<ContainerFile.Entry> entries =
        containers == null ? List.of() : ContainerFile.read(containers, streams::warn);
    List<Request> mix =
        new ArrayList<>(entries.stream().map(ContainerFile.Entry::request).toList());
    Cluster cluster;
    UnaryOperator<Request> onceBound = request -> request;
    if (manifests.isEmpty()) {
      cluster = builder.machines(listed).mix(mix).build();
    } else {
      Manifests read = readManifests(listed, streams);
      mix.addAll(read.pending());
      cluster = read.toCluster(builder.mix(mix));
      onceBound = read::onceBound;
      read.pending().forEach(request -> waiting.add(new Waiting(request, chosen)));
    }
    if (containers != null) {
      addContainers(containers, entries, cluster, policies, chosen, waiting);
    }
    if (machines != null && listed.isEmpty()) {
      streams.warn(machines + ": there are no machines under the header");
    }
    return new Loaded(cluster, waiting, onceBound);
  }

  private Manifests readManifests(List<Machine> listed, Streams streams) {
    ManifestReader reader = new ManifestReader(streams::warn).addMachines(listed);
    for (Path path : manifests) {
      if (path.toString().equals("-")) {
        reader.read("standard input", streams.in());
      } else {
        reader.read(path);
      }
    }
    Manifests read = reader.finish();
    checkArgument(
        machines != null || !read.machines().isEmpty(),
        "the manifests have no Node; add the output of 'kubectl get nodes,pods -A -o json' with -f, or give --machines");
    return read;
  }

  private static void addContainers(
      Path file,
      List<ContainerFile.Entry> entries,
      Cluster cluster,
      Policies policies,
      String usual,
      List<Waiting> waiting) {
    Set<String> pods =
        waiting.stream().map(each -> each.request.name()).collect(Collectors.toSet());
    Set<String> checked = new HashSet<>();
    for (ContainerFile.Entry entry : entries) {
      String name = entry.request().name();
      String policy = entry.policy().orElse(usual);
      try {
        checkArgument(
            !pods.contains(name) && cluster.container(name).isEmpty(),
            "%s is also a pod in the manifests",
            name);
        if (checked.add(policy)) {
          policies.get(policy);
        }
      } catch (IllegalArgumentException e) {
        throw new InputException(file, entry.line(), String.valueOf(e.getMessage()));
      }
      waiting.add(new Waiting(entry.request(), policy));
    }
  }
}
