package dev.stowage.cli.policy;

import dev.stowage.cli.input.PolicyPath;
import dev.stowage.cli.output.Csv;
import dev.stowage.cli.output.ExitStatus;
import dev.stowage.cli.output.Json;
import dev.stowage.cli.output.Output;
import dev.stowage.cli.output.Streams;
import dev.stowage.cli.output.TextTable;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyInfo;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "policies",
    description = "Lists the policies found.",
    footer = {"", "Example:", "  stowage policies --policy-path my-policy.jar"})
public final class PoliciesCommand implements Callable<Integer> {
  record Listed(
      int id,
      String name,
      String description,
      String scope,
      Map<String, String> settings,
      String className) {
    static Listed of(PolicyInfo policy) {
      return new Listed(
          policy.id(),
          policy.name(),
          policy.description(),
          policy.scope().name().toLowerCase(Locale.ROOT),
          policy.settings(),
          policy.className());
    }

    String settingsText() {
      return settings.entrySet().stream().map(Object::toString).collect(Collectors.joining("|"));
    }
  }

  private final Streams streams;

  @Mixin private PolicyPath policyPath = new PolicyPath();

  @Mixin private Output output = new Output();

  public PoliciesCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    Policies policies = policyPath.load(streams);
    warnOfClashes(policies);
    List<Listed> listed = policies.list().stream().map(Listed::of).toList();
    switch (output.format) {
      case JSON -> Json.write(streams, Map.of("policies", listed));
      case CSV -> {
        Csv.row(streams, "id", "name", "description", "scope", "settings", "class");
        for (Listed each : listed) {
          Csv.row(
              streams,
              each.id,
              each.name,
              each.description,
              each.scope,
              each.settingsText(),
              each.className);
        }
      }
      case TABLE -> {
        TextTable table = new TextTable().add("ID", "NAME", "SCOPE", "SETTINGS", "PREFERS");
        listed.forEach(
            each ->
                table.add(each.id, each.name, each.scope, each.settingsText(), each.description));
        table.print(streams, "");
      }
    }
    return ExitStatus.DONE;
  }

  private void warnOfClashes(Policies policies) {
    for (String choice :
        policies.list().stream()
            .flatMap(each -> Stream.of(Integer.toString(each.id()), each.name()))
            .distinct()
            .toList()) {
      try {
        policies.get(choice);
      } catch (IllegalArgumentException clash) {
        streams.warn(String.valueOf(clash.getMessage()));
      }
    }
  }
}
