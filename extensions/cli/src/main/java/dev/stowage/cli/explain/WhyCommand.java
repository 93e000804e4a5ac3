package dev.stowage.cli.explain;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Container;
import dev.stowage.kubernetes.Manifests;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description =
        "Says why the pods of a running Kubernetes cluster are pending. It only reads, and finds the cluster as kubectl does.",
    footer = {"", "Example:", "  stowage why cart-0 -n shop --kubeconfig ~/.kube/config"})
public final class WhyCommand implements Callable<Integer> {
  private final Streams streams;

  @Parameters(
      arity = "0..1",
      paramLabel = "POD",
      description =
          "A name, or NAMESPACE/NAME. Default: each pending pod, of the namespace if -n is given.")
  private @Nullable String pod;

  @Mixin private Inputs inputs = new Inputs();
  @Mixin private Answers answers = new Answers();

  public WhyCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    answers.check();
    inputs.defaultToKubectlsCluster();
    Inputs.Loaded input = inputs.load(Inputs.Purpose.PLACE, streams);
    Manifests manifests = input.manifests();
    String prefix = manifests == null ? "" : manifests.namespace() + "/";
    answers.print(
        input,
        pod == null
            ? input.waiting().stream()
                .filter(
                    each -> !inputs.namesANamespace() || each.request().name().startsWith(prefix))
                .toList()
            : named(input, prefix, pod),
        streams);
    return ExitStatus.DONE;
  }

  private List<Inputs.Waiting> named(Inputs.Loaded input, String prefix, String given) {
    String bare = given.replaceFirst("^pods?/", "");
    List<String> names = List.of(prefix + bare, given);
    List<Inputs.Waiting> found = input.named(names);
    Optional<Container> bound =
        names.stream().flatMap(name -> input.cluster().container(name).stream()).findFirst();
    if (found.isEmpty() && bound.isPresent()) {
      streams.warn(bound.get().name() + " is already on " + bound.get().machineId());
      return List.of();
    }
    checkArgument(
        !found.isEmpty(),
        "no pod %s is pending%s",
        bare.contains("/") ? bare : prefix + bare,
        input.waiting().stream()
            .map(each -> each.request().name())
            .filter(other -> other.endsWith("/" + bare))
            .findFirst()
            .map(other -> "; did you mean " + other + "?")
            .orElse(""));
    return found;
  }
}
