package dev.stowage.cli.policy;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.cli.input.Assignments;
import dev.stowage.cli.input.PolicyPath;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.ProgressBar;
import dev.stowage.cli.output.Streams;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import dev.stowage.reports.internal.shared.Words;
import dev.stowage.testkit.PolicyVerifier;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.Violation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
        "Runs the policy contract on generated histories. Exits with 1, and a shrunk history, if the policy breaks it.",
    footer = {
      "",
      "Example:",
      "  stowage verify --policy-path my-policy.jar --policy my-policy --tries 100000"
    })
public final class VerifyCommand implements Callable<Integer> {
  record Failure(String rule, OptionalLong seed, String story, String code) {}

  record Result(
      String policy,
      int id,
      boolean passed,
      int tries,
      int triesPassed,
      long seed,
      @Nullable Failure failure) {}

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
    Failure failure = verify(chosen);
    if (output.format == Output.Format.JSON) {
      Json.write(
          streams,
          new Result(chosen.name(), chosen.id(), failure == null, tries, passed, seed, failure));
    } else if (failure == null) {
      streams.print(
          "Policy %s passed %s %s from seed %s:"
              .formatted(chosen.name(), tries, tries == 1 ? "history" : "histories", seed));
      for (Rule rule : Rule.values()) {
        streams.print("  " + rule.promise());
      }
    } else {
      String again = "To see it again, add: --seed " + failure.seed.orElseThrow() + " --tries 1";
      for (String line :
          String.join("\n\n", failure.story, again, "As a test:", failure.code).lines().toList()) {
        streams.print(line);
      }
    }
    return failure == null ? ExitStatus.DONE : ExitStatus.CHECK_FAILED;
  }

  private PolicyInfo choose(Policies policies) {
    if (policy != null) {
      return policies.get(policy);
    }
    List<PolicyInfo> added = policies.list().stream().filter(each -> each.id() >= 100).toList();
    checkArgument(
        added.size() == 1,
        "say which policy with --policy; known: %s",
        policies.list().stream().map(PolicyInfo::name).collect(Collectors.joining(", ")));
    return added.get(0);
  }

  private @Nullable Failure verify(PolicyInfo chosen) {
    ProgressBar bar = new ProgressBar(streams, "", tries);
    PolicyVerifier verifier =
        PolicyVerifier.of(chosen)
            .timeLimit(Duration.ofMillis((long) (timeLimit * 1000)))
            .onProgress(
                done -> {
                  passed = done;
                  bar.show(done);
                });
    Assignments.parse(assignments).forEach(verifier::set);
    try {
      verifier.check(tries, seed);
      return null;
    } catch (Violation violation) {
      return new Failure(
          Words.constant(violation.rule()), violation.seed(), violation.story(), violation.code());
    } finally {
      bar.clear();
    }
  }
}
