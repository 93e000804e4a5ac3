package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Plan;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.core.RequestShape;
import dev.stowage.core.Snapshot;
import dev.stowage.formats.ContainerFile;
import dev.stowage.formats.InputException;
import dev.stowage.kubernetes.Caveat;
import dev.stowage.kubernetes.ManifestReader;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.spi.WorkTerms;
import dev.stowage.store.Store;
import dev.stowage.workloads.MachineType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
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

  /**
   * What was read.
   *
   * @param waiting a container that the file says is running is listed too, and is in the cluster
   * @param manifests null if there are none
   * @param movable says which containers may move
   */
  public record Loaded(
      Cluster cluster,
      List<Waiting> waiting,
      String policy,
      @Nullable Manifests manifests,
      Predicate<String> movable) {
    public List<Caveat> caveats(String container) {
      return manifests == null ? List.of() : manifests.caveats(container);
    }

    /** See {@link Manifests#gangOf}. */
    public List<String> gangOf(Waiting each) {
      return manifests == null ? List.of() : manifests.gangOf(each.request.name());
    }

    public List<Waiting> named(List<String> names) {
      Set<String> wanted = Set.copyOf(names);
      return waiting.stream().filter(each -> wanted.contains(each.request.name())).toList();
    }

    public List<Request> daemonsOn(Machine node) {
      return manifests == null ? List.of() : manifests.daemonsOn(node);
    }

    /** The types of a file, as the machines that they would really be. */
    public List<MachineType> asNew(List<MachineType> types) {
      return types.stream()
          .map(
              type ->
                  MachineType.of(
                          manifests == null ? type.model() : manifests.newNode(type.model()),
                          type.pricePerHour())
                      .withMax(type.max()))
          .toList();
    }

    /** Less those that are held back. */
    public List<Waiting> unplaced() {
      return waiting.stream()
          .filter(each -> Manifests.heldBack(each.request).isEmpty())
          .filter(
              each ->
                  cluster
                      .container(each.request.name())
                      .filter(there -> there.state().takesRoom())
                      .isEmpty())
          .toList();
    }
  }

  /** What a command does with the cluster. */
  public enum Purpose {
    PLACE,
    BUY,
    MOVE
  }

  @Mixin private ClusterFiles files = new ClusterFiles();
  @Mixin private LiveCluster live = new LiveCluster();

  @Option(
      names = "--policy",
      paramLabel = "ID|NAME",
      description = "The policy for containers that name none. Default: 0, or kubernetes with -f.")
  private @Nullable String policy;

  @Mixin private ClusterOptions options = new ClusterOptions();

  /** Reads the cluster that kubectl would, unless the options name some input. */
  public void defaultToKubectlsCluster() {
    if (files.machines == null && files.containers == null && files.manifests.isEmpty()) {
      live.defaultToKubectls();
    }
  }

  public List<MachineType> readTypes(Path file, Streams streams) {
    return files.readTypes(file, streams);
  }

  public boolean namesANamespace() {
    return live.namespace != null;
  }

  private boolean isKubernetes() {
    return !files.manifests.isEmpty() || live.isGiven();
  }

  public Loaded load(Purpose purpose, Streams streams) {
    Path machines = files.machines;
    Path containers = files.containers;
    checkArgument(
        isKubernetes() || ((machines != null || purpose == Purpose.BUY) && containers != null),
        "give --machines and --containers, or -f with Kubernetes manifests");
    Policies policies = options.policies(streams);
    String chosen = policy != null ? policy : isKubernetes() ? "kubernetes" : "0";
    Cluster.Builder builder = options.builder(policies, chosen);

    List<Machine> listed = files.readMachines(streams);
    List<Waiting> waiting = new ArrayList<>();
    List<ContainerFile.Entry> entries = files.readContainers(streams);
    List<Request> mix =
        new ArrayList<>(entries.stream().map(ContainerFile.Entry::request).toList());
    Set<String> movable =
        entries.stream()
            .filter(ContainerFile.Entry::movable)
            .map(entry -> entry.request().name())
            .collect(toSet());
    Loaded loaded;
    if (!isKubernetes()) {
      loaded =
          new Loaded(
              builder.machines(listed).mix(mix).build(), waiting, chosen, null, movable::contains);
    } else {
      ManifestReader reader = new ManifestReader(streams::warn).addMachines(listed);
      live.readInto(purpose == Purpose.MOVE ? reader.forMoving() : reader);
      Manifests read = files.readManifests(reader, streams);
      if (!read.policySettings().isEmpty()) {
        builder.configure("kubernetes", options.withoutGiven(read.policySettings()));
      }
      checkArgument(
          machines != null
              || live.isGiven()
              || purpose == Purpose.BUY
              || !read.machines().isEmpty(),
          "the manifests have no Node; add the output of 'kubectl get nodes,pods -A -o json' with -f, or give --machines");
      mix.addAll(read.pending());
      loaded =
          new Loaded(
              read.toCluster(builder.mix(mix)),
              waiting,
              chosen,
              read,
              name -> movable.contains(name) || read.isMovable(name));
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
      adoptRunning(containers, entries, loaded.cluster, purpose, streams);
    }
    options.warnOfUnknownResources(
        !isKubernetes()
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
        !isKubernetes(),
        "--state works with --machines and --containers, not with -f or --kubeconfig");
    checkArgument(machines != null || containers != null, "give --machines, --containers or both");
    Policies policies = options.policies(streams);
    String chosen = requireNonNullElse(policy, "0");
    Supplier<Cluster.Builder> builder =
        options.builders(policies, List.of(chosen)).values().iterator().next();
    List<Machine> listed = files.readMachines(streams);
    List<Waiting> waiting = new ArrayList<>();
    List<ContainerFile.Entry> entries = files.readContainers(streams);
    if (containers != null) {
      addContainers(containers, entries, name -> false, policies, chosen, waiting);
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
      if (containers != null) {
        adoptRunning(containers, entries, store.cluster(), Purpose.PLACE, streams);
      }
      return job.apply(store, new Loaded(store.cluster(), waiting, chosen, null, name -> false));
    }
  }

  /** A store's cluster as it is now. It is only read. */
  public Loaded readStore(String database, Streams streams) {
    checkArgument(
        files.machines == null && files.containers == null && !isKubernetes(),
        "give --state or files, not both");
    String chosen = requireNonNullElse(policy, "0");
    Cluster cluster =
        options.builder(options.policies(streams), chosen).from(Store.read(database)).build();
    return new Loaded(
        cluster,
        List.of(),
        chosen,
        null,
        name ->
            cluster
                .container(name)
                .flatMap(each -> each.request().terms())
                .flatMap(WorkTerms::gang)
                .isEmpty());
  }

  private static void adoptRunning(
      Path file,
      List<ContainerFile.Entry> entries,
      Cluster cluster,
      Purpose purpose,
      Streams streams) {
    Plan.Builder running = Plan.builder();
    List<ContainerFile.Entry> homeless = new ArrayList<>();
    boolean any = false;
    for (ContainerFile.Entry entry : entries) {
      String id = entry.machine().map(given -> machineId(given, cluster)).orElse(null);
      if (id != null && cluster.free(id).isEmpty()) {
        homeless.add(entry);
      } else if (id != null
          && cluster
              .container(entry.request().name())
              .filter(each -> each.state().takesRoom())
              .isEmpty()) {
        running.adopt(entry.request(), id);
        any = true;
      }
    }
    if (!homeless.isEmpty()) {
      InputException unknown =
          new InputException(
              file,
              homeless.get(0).line(),
              "there is no machine " + homeless.get(0).machine().orElseThrow());
      if (purpose == Purpose.MOVE) {
        throw unknown;
      }
      // Files with such a column were read before it had a meaning, and must still be.
      streams.warn(
          unknown.getMessage()
              + "; so it is passed over for "
              + Words.count(homeless.size(), "container"));
    }
    if (any) {
      cluster.commit(running.build()).orThrow();
    }
  }

  /** Data frames write a column of whole numbers with gaps as 7.0. */
  private static String machineId(String given, Cluster cluster) {
    return cluster.free(given).isPresent() ? given : given.replaceFirst("^(\\d+)[.,]0$", "$1");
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
