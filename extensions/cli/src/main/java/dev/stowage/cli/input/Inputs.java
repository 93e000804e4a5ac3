package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.core.Snapshot;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.InputException;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options from which {@code place} and {@code explain} get a cluster and its waiting
 * containers.
 */
public final class Inputs {
  /** A container to place, and the name of the policy to place it with. */
  public record Waiting(Request request, String policy) {
    /** What it has in common with others that get the same answers. */
    public record Kind(RequestShape shape, String policy) {}

    public Kind kind() {
      return new Kind(request.shape(), policy);
    }
  }

  /** See {@link Manifests#onceBound} and {@link Manifests#asNewNode}. */
  public record Loaded(
      Cluster cluster,
      List<Waiting> waiting,
      UnaryOperator<Request> onceBound,
      UnaryOperator<Machine> asNew) {
    Loaded(Cluster cluster, List<Waiting> waiting) {
      this(cluster, waiting, request -> request, machine -> machine);
    }
  }

  @Mixin private ClusterFiles files = new ClusterFiles();

  @Option(
      names = "--policy",
      paramLabel = "ID|NAME",
      description = "The policy for containers that name none. Default: 0, or kubernetes with -f.")
  private @Nullable String policy;

  @Mixin private ClusterOptions options = new ClusterOptions();

  public Loaded load(Streams streams) {
    Path machines = files.machines;
    Path containers = files.containers;
    List<Path> manifests = files.manifests;
    checkArgument(
        !manifests.isEmpty() || (machines != null && containers != null),
        "give --machines and --containers, or -f with Kubernetes manifests");
    Policies policies = options.policies(streams);
    String chosen = policy != null ? policy : manifests.isEmpty() ? "0" : "kubernetes";
    Cluster.Builder builder = options.builder(policies, chosen);

    List<Machine> listed = files.readMachines(streams);
    List<Waiting> waiting = new ArrayList<>();
    List<ContainerFile.Entry> entries = files.readContainers(streams);
    List<Request> mix =
        new ArrayList<>(entries.stream().map(ContainerFile.Entry::request).toList());
    Loaded loaded;
    if (manifests.isEmpty()) {
      loaded = new Loaded(builder.machines(listed).mix(mix).build(), waiting);
    } else {
      Manifests read = files.readManifests(listed, streams);
      checkArgument(
          machines != null || !read.machines().isEmpty(),
          "the manifests have no Node; add the output of 'kubectl get nodes,pods -A -o json' with -f, or give --machines");
      mix.addAll(read.pending());
      loaded =
          new Loaded(read.toCluster(builder.mix(mix)), waiting, read::onceBound, read::asNewNode);
      read.pending().forEach(request -> waiting.add(new Waiting(request, chosen)));
    }
    if (containers != null) {
      Set<String> pods =
          waiting.stream().map(each -> each.request.name()).collect(Collectors.toSet());
      addContainers(
          containers,
          entries,
          name -> pods.contains(name) || loaded.cluster.container(name).isPresent(),
          policies,
          chosen,
          waiting);
    }
    options.warnOfUnknownResources(
        manifests.isEmpty()
            ? listed
            : loaded.cluster.snapshot().machines().stream().map(MachineStatus::machine).toList(),
        streams);
    if (machines != null && listed.isEmpty()) {
      streams.warn(machines + ": there are no machines under the header");
    }
    return loaded;
  }

  /**
   * Reads and checks the files, and only then opens the store, so that bad input changes nothing.
   */
  public <T> T withStore(String database, Streams streams, BiFunction<Store, Loaded, T> job) {
    Path machines = files.machines;
    Path containers = files.containers;
    checkArgument(
        files.manifests.isEmpty(), "--state works with --machines and --containers, not with -f");
    checkArgument(machines != null || containers != null, "give --machines, --containers or both");
    Policies policies = options.policies(streams);
    String chosen = requireNonNullElse(policy, "0");
    Supplier<Cluster.Builder> builder =
        options.builders(policies, List.of(chosen)).values().iterator().next();
    List<Machine> listed = files.readMachines(streams);
    List<Waiting> waiting = new ArrayList<>();
    if (containers != null) {
      addContainers(
          containers, files.readContainers(streams), name -> false, policies, chosen, waiting);
    }
    List<Request> mix = waiting.stream().map(Waiting::request).toList();
    try (Store store =
        StateOption.open(
            database,
            each ->
                each.create(machines != null)
                    .machines(listed)
                    .cluster(() -> builder.get().mix(mix)),
            streams)) {
      Snapshot stored = store.cluster().snapshot();
      List<Machine> differing =
          listed.stream()
              .filter(each -> !stored.machine(each.id()).orElseThrow().machine().equals(each))
              .toList();
      if (!differing.isEmpty()) {
        streams.warn(
            "%s: the store describes %s differently, such as %s; it keeps its own"
                .formatted(
                    machines, Words.count(differing.size(), "machine"), differing.get(0).id()));
      }
      return job.apply(store, new Loaded(store.cluster(), waiting));
    }
  }

  private static void addContainers(
      Path file,
      List<ContainerFile.Entry> entries,
      Predicate<String> isPod,
      Policies policies,
      String usual,
      List<Waiting> waiting) {
    Set<String> checked = new HashSet<>();
    for (ContainerFile.Entry entry : entries) {
      String name = entry.request().name();
      String policy = entry.policy().orElse(usual);
      try {
        checkArgument(!isPod.test(name), "%s is also a pod in the manifests", name);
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
