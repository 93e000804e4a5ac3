package dev.stowage.cli.policy;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.input.Assignments;
import dev.stowage.cli.input.ClusterFiles;
import dev.stowage.cli.input.PolicyPath;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.ProgressBar;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.testkit.Coverage;
import dev.stowage.testkit.PolicyVerifier;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.Verification;
import dev.stowage.testkit.Violation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Runs the policy contract on generated histories. Exits with 1, and a shrunk history, if the policy breaks it. Otherwise says what was tested, and warns of what is probably not meant.",
    footer = {
      "",
      "Example:",
      "  stowage verify --policy-path my-policy.jar --policy my-policy --tries 100000",
      "  stowage verify --policy-path my-policy.jar --machines machines.csv --containers containers.csv"
    })
public final class VerifyCommand implements Callable<Integer> {
  record Failure(String rule, OptionalLong seed, String story, String code) {}

  record Lines(
      int lines,
      int linesRun,
      int branches,
      int branchesTaken,
      Map<String, List<Integer>> linesNeverRun,
      Map<String, List<Integer>> linesPartlyRun) {
    static Lines of(Coverage all) {
      return new Lines(
          all.lines(),
          all.linesRun(),
          all.branches(),
          all.branchesTaken(),
          all.linesNeverRun(),
          all.linesPartlyRun());
    }
  }

  record Tested(long decisions, List<String> inputs, @Nullable Lines coverage) {}

  record Remark(String code, String message) {}

  record Result(
      String policy,
      int id,
      boolean passed,
      int tries,
      int triesPassed,
      long seed,
      @Nullable Failure failure,
      @Nullable Tested tested,
      List<Remark> warnings) {}

  private final Streams streams;

  @Option(
      names = "--policy",
      paramLabel = "ID|NAME",
      description = "The policy to verify. Default: the only one on --policy-path.")
  private @Nullable String policy;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A setting of that policy. Repeatable.")
  private List<String> assignments = new ArrayList<>();

  @Mixin private PolicyPath policyPath = new PolicyPath();

  @Mixin private ClusterFiles files = new ClusterFiles();

  @Option(
      names = "--tries",
      paramLabel = "N",
      description = "How many histories to try. Default: 1000.")
  private int tries = 1000;

  @Option(names = "--seed", paramLabel = "N", description = "Which histories to try. Default: 1.")
  private long seed = 1;

  @Option(
      names = "--time-limit",
      paramLabel = "SECONDS",
      description = "How long one history may take before it counts as a hang. Default: 10.")
  private double timeLimit = 10;

  @Mixin private Output output = new Output();

  private int passed;

  public VerifyCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    checkArgument(
        output.format != Output.Format.CSV,
        "verify has no rows to give as CSV; use --output table or json");
    PolicyInfo chosen = choose(policyPath.load(streams));
    PolicyVerifier verifier =
        PolicyVerifier.of(chosen).timeLimit(Duration.ofMillis((long) (timeLimit * 1000)));
    Assignments.parse(assignments).forEach(verifier::set);
    ClusterFiles.Contents own = files.readAll(streams);
    try {
      print(chosen, run(verifier.cluster(own.machines(), own.requests())));
      return ExitStatus.DONE;
    } catch (Violation violation) {
      print(chosen, violation);
      return ExitStatus.CHECK_FAILED;
    }
  }

  private Verification run(PolicyVerifier verifier) {
    ProgressBar bar = new ProgressBar(streams, "", tries);
    try {
      return verifier
          .onProgress(
              done -> {
                passed = done;
                bar.show(done);
              })
          .verify(tries, seed);
    } finally {
      bar.clear();
    }
  }

  private void print(PolicyInfo chosen, Verification result) throws IOException {
    if (output.format == Output.Format.JSON) {
      Tested tested =
          new Tested(
              result.decisions(), result.inputs(), result.coverage().map(Lines::of).orElse(null));
      List<Remark> warnings =
          result.warnings().stream().map(each -> new Remark(each.code(), each.message())).toList();
      Json.write(
          streams,
          new Result(
              chosen.name(), chosen.id(), true, tries, passed, seed, null, tested, warnings));
      return;
    }
    streams.print(
        "Policy %s passed %s %s from seed %s:"
            .formatted(chosen.name(), tries, tries == 1 ? "history" : "histories", seed));
    for (Rule rule : Rule.values()) {
      streams.print("  " + rule.promise());
    }
    printLines("\n" + result.report());
  }

  private void print(PolicyInfo chosen, Violation violation) throws IOException {
    if (output.format == Output.Format.JSON) {
      Failure failure =
          new Failure(
              Words.constant(violation.rule()),
              violation.seed(),
              violation.story(),
              violation.code());
      Json.write(
          streams,
          new Result(
              chosen.name(), chosen.id(), false, tries, passed, seed, failure, null, List.of()));
    } else if (violation.code().isEmpty()) {
      printLines(violation.story());
    } else {
      String again =
          "To see it again, add: --seed " + violation.seed().orElseThrow() + " --tries 1";
      printLines(String.join("\n\n", violation.story(), again, "As a test:", violation.code()));
    }
  }

  private void printLines(String text) throws IOException {
    for (String line : text.lines().toList()) {
      streams.print(line);
    }
  }

  private PolicyInfo choose(Policies policies) {
    if (policy != null) {
      return policies.get(policy);
    }
    List<PolicyInfo> added = policies.list().stream().filter(each -> each.id() >= 100).toList();
    checkArgument(
        added.size() == 1,
        "say which policy with --policy; known: %s",
        (added.isEmpty() ? policies.list() : added)
            .stream().map(PolicyInfo::name).collect(Collectors.joining(", ")));
    return added.get(0);
  }
}
