package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that builds a cluster. */
public final class ClusterOptions {
  private static final String RESOURCE = "resource";

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A setting of the policies that read it. Repeatable.")
  private List<String> assignments = new ArrayList<>();

  @Mixin private PolicyPath policyPath = new PolicyPath();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The seed that policies are given. Default: 0.")
  private long seed;

  @Option(names = "--no-gpu-sharing", description = "Give a share of a GPU the whole device.")
  private boolean noGpuSharing;

  public Policies policies(Streams streams) {
    return policyPath.load(streams);
  }

  /** Reports a wrong policy or setting at once, before a large file is read. */
  public Cluster.Builder builder(Policies policies, String policy) {
    return builders(policies, List.of(policy)).values().iterator().next().get();
  }

  /**
   * The same for several policies, by name, or by id where two share a name. Each gets the settings
   * that it reads.
   */
  public Map<String, Supplier<Cluster.Builder>> builders(Policies policies, List<String> chosen) {
    checkArgument(!chosen.isEmpty(), "--policy names no policy");
    List<PolicyInfo> infos =
        chosen.stream().map(String::strip).map(policies::get).distinct().toList();
    Map<String, String> settings = Assignments.parse(assignments);
    Set<String> known = new HashSet<>();
    infos.forEach(info -> known.addAll(info.settings().keySet()));
    Map<String, Supplier<Cluster.Builder>> builders = new LinkedHashMap<>();
    for (PolicyInfo info : infos) {
      // A key that none reads is left in, for the policy to reject.
      Map<String, String> own =
          Map.copyOf(
              Maps.filterKeys(
                  settings,
                  key ->
                      !known.contains(key)
                          || (info.settings().containsKey(key) && !isAnothers(key, info, infos))));
      info.newInstance(own, seed);
      boolean shared =
          policies.list().stream().filter(each -> each.name().equals(info.name())).count() > 1;
      String choice = shared ? Integer.toString(info.id()) : info.name();
      builders.put(
          choice,
          () ->
              Cluster.builder()
                  .policies(policies)
                  .configure(choice, own)
                  .seed(seed)
                  .gpuSharing(!noGpuSharing));
    }
    return builders;
  }

  /**
   * Outside policies had settings of this name before the built-ins did, and runs that give one
   * must not change.
   */
  private static boolean isAnothers(String key, PolicyInfo policy, List<PolicyInfo> chosen) {
    return key.equals(RESOURCE)
        && isBuiltIn(policy)
        && chosen.stream().anyMatch(each -> !isBuiltIn(each) && each.settings().containsKey(key));
  }

  private static boolean isBuiltIn(PolicyInfo policy) {
    return policy.id() < 100;
  }

  /** A policy cannot tell a misspelt resource from one that machines will have later. */
  public void warnOfUnknownResources(List<Machine> machines, Streams streams) {
    Set<String> known = new TreeSet<>();
    machines.forEach(machine -> known.addAll(machine.capacity().names()));
    Stream.of(Assignments.parse(assignments).getOrDefault(RESOURCE, "").split("[|,]", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty() && !known.isEmpty() && !known.contains(name))
        .forEach(
            name ->
                streams.warn(
                    "--set resource: no machine has '%s'; they have %s"
                        .formatted(name, String.join(", ", known))));
  }

  /** Some settings, less those that {@code --set} overrides. */
  Map<String, String> withoutGiven(Map<String, String> settings) {
    Set<String> given = Assignments.parse(assignments).keySet();
    return Maps.filterKeys(settings, key -> !given.contains(key));
  }

  public long seed() {
    return seed;
  }
}
