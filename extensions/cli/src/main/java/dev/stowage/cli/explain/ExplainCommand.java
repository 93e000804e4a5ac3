package dev.stowage.cli.explain;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Streams;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "explain",
    description =
        "For each waiting container, asked alone: where it can go, the scores, why not elsewhere, and how many copies fit.",
    footer = {
      "",
      "Example:",
      "  kubectl get nodes,pods -A -o json | stowage explain -f - --only shop/cart-0"
    })
public final class ExplainCommand implements Callable<Integer> {
  private final Streams streams;

  @Mixin private Inputs inputs = new Inputs();

  @Option(
      names = "--only",
      paramLabel = "NAME",
      description = "Explain just this container. Repeatable.")
  private Set<String> only = new LinkedHashSet<>();

  @Mixin private Answers answers = new Answers();

  public ExplainCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    answers.check();
    Inputs.Loaded input = inputs.load(Inputs.Purpose.PLACE, streams);
    answers.print(input, chosen(input), streams);
    return ExitStatus.DONE;
  }

  private List<Inputs.Waiting> chosen(Inputs.Loaded input) {
    List<Inputs.Waiting> chosen =
        input.waiting().stream()
            .filter(each -> only.isEmpty() || only.contains(each.request().name()))
            .toList();
    for (String name : only) {
      checkArgument(
          chosen.stream().anyMatch(each -> each.request().name().equals(name)),
          "--only %s: %s",
          name,
          input
              .cluster()
              .container(name)
              .map(running -> "it is already on " + running.machineId())
              .or(
                  () ->
                      input.waiting().stream()
                          .map(each -> each.request().name())
                          .filter(other -> other.endsWith("/" + name))
                          .findFirst()
                          .map(other -> "did you mean " + other + "?"))
              .orElse("no waiting container has this name"));
    }
    return chosen;
  }
}
