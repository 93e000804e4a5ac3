package dev.stowage.cli;

import dev.stowage.core.Cluster;
import dev.stowage.core.Policies;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that builds a cluster. */
final class ClusterOptions {
  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A setting of that policy. Repeatable.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Mixin private PolicyPath policyPath = new PolicyPath();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The seed that policies are given. Default: 0.")
  private long seed;

  @Option(names = "--no-gpu-sharing", description = "Give a share of a GPU the whole device.")
  private boolean noGpuSharing;

  Policies policies(Streams streams) {
    return policyPath.load(streams);
  }

  /** Reports a wrong policy or setting at once, before a large file is read. */
  Cluster.Builder builder(Policies policies, String policy) {
    policies.get(policy).newInstance(settings, seed);
    return Cluster.builder()
        .policies(policies)
        .configure(policy, settings)
        .seed(seed)
        .gpuSharing(!noGpuSharing);
  }
}
