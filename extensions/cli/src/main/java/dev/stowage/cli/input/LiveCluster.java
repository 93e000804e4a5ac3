package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import dev.stowage.kubernetes.ManifestReader;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a running Kubernetes cluster, which is only read. */
final class LiveCluster {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description =
          "Read the cluster that this names, in place of a dump. Nothing is written to it.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "The kubeconfig's context. Default: the current one.")
  private @Nullable String context;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "The namespace of whatever names none. Default: the context's, else default.")
  @Nullable String namespace;

  private boolean asKubectl;

  void defaultToKubectls() {
    asKubectl = true;
  }

  boolean isGiven() {
    return kubeconfig != null || context != null || asKubectl;
  }

  void readInto(ManifestReader reader) {
    if (namespace != null) {
      reader.namespace(namespace);
    }
    try {
      if (isGiven()) {
        reader.readCluster(kubeconfig != null ? List.of(kubeconfig) : kubectlsFiles(), context);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static List<Path> kubectlsFiles() {
    String given = requireNonNullElse(System.getenv("KUBECONFIG"), "");
    String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    List<Path> named =
        given.isEmpty()
            ? List.of(Path.of(home, ".kube", "config"))
            : Splitter.on(File.pathSeparator)
                .omitEmptyStrings()
                .splitToStream(given)
                .map(Path::of)
                .toList();
    List<Path> found = named.stream().filter(Files::exists).toList();
    checkArgument(
        !found.isEmpty(),
        "there is no kubeconfig at %s; give --kubeconfig",
        Joiner.on(" or ").join(named));
    return found;
  }
}
