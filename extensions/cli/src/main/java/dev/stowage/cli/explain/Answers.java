package dev.stowage.cli.explain;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import dev.stowage.cli.input.Gangs;
import dev.stowage.cli.input.Inputs;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Explanation;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.Manifests;
import dev.stowage.reports.internal.shared.Words;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Explains waiting containers, each asked alone, and prints the answers as the options say. */
final class Answers {
  /** By the name of each gang's first member. */
  private final Map<String, Boolean> gangFits = new HashMap<>();

  private final Map<Map.Entry<Inputs.Waiting.Kind, Set<String>>, Integer> copiesByShape =
      new HashMap<>();

  @Option(
      names = "--top",
      paramLabel = "N",
      description =
          "How many feasible machines, and how many refusing ones, the table shows. Default: 5.")
  private int top = 5;

  @Option(
      names = "--max-copies",
      paramLabel = "N",
      description = "Where to stop counting copies. Default: 10000.")
  private int maxCopies = 10_000;

  @Mixin private Output output = new Output();

  void check() {
    checkArgument(top >= 0, "--top cannot be negative");
    checkArgument(maxCopies > 0, "--max-copies must be positive");
  }

  void print(Inputs.Loaded input, List<Inputs.Waiting> asked, Streams streams) throws IOException {
    // One at a time, as each holds a verdict for every machine.
    Iterable<Answer> answers =
        Iterables.transform(asked, each -> answer(input, inItsGang(input, each)));
    switch (output.format) {
      case JSON ->
          Json.write(
              streams,
              Map.of("containers", Iterables.transform(answers, Answer::forJson).iterator()));
      case CSV -> Answer.printCsv(answers, streams);
      case TABLE -> {
        for (Answer answer : answers) {
          answer.print(streams, top);
        }
        streams.print(
            asked.isEmpty()
                ? "Nothing is waiting."
                : "Explained " + Words.count(asked.size(), "container") + ", each asked alone.");
        long doubtful =
            asked.stream().filter(each -> !input.caveats(each.request().name()).isEmpty()).count();
        if (doubtful > 0) {
          streams.print(
              "Not judged in full: "
                  + Words.count(doubtful, "container")
                  + "; see the caveats above.");
        }
      }
    }
  }

  private Inputs.Waiting inItsGang(Inputs.Loaded input, Inputs.Waiting waiting) {
    List<String> gang = input.gangOf(waiting);
    return gang.isEmpty()
            || gangFits.computeIfAbsent(
                gang.get(0), first -> Gangs.planFor(input.cluster(), input.named(gang)).isPresent())
        ? waiting
        : Gangs.withoutRoom(waiting, gang.size());
  }

  /** Without the pods that its rollout deletes first, which are then put back. */
  private Answer answer(Inputs.Loaded input, Inputs.Waiting waiting) {
    Cluster cluster = input.cluster();
    Request request = waiting.request();
    Manifests manifests = input.manifests();
    Set<String> gone = manifests == null ? Set.of() : manifests.deletedBefore(request.name());
    List<Container> old = gone.stream().flatMap(name -> cluster.container(name).stream()).toList();
    old.forEach(
        each ->
            cluster.commit(Plan.builder().stop(each.name()).remove(each.name()).build()).orThrow());
    Explanation explanation = cluster.explain(request, waiting.policy());
    int copies =
        explanation.chosen().isEmpty()
            ? 0
            : copiesByShape.computeIfAbsent(
                Map.entry(waiting.kind(), gone),
                unused -> cluster.copiesThatFit(request, waiting.policy(), maxCopies));
    old.forEach(each -> cluster.adopt(each.request(), each.machineId(), each.devices()).orThrow());
    return new Answer(
        request,
        explanation,
        copies,
        copies == maxCopies,
        input.caveats(request.name()),
        Optional.ofNullable(manifests).flatMap(each -> each.condition(request.name())));
  }
}
