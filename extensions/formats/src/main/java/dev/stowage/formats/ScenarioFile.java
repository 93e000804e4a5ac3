package dev.stowage.formats;

import dev.stowage.formats.internal.text.TextFile;
import dev.stowage.simulator.Behaviour;
import dev.stowage.simulator.Scenario;
import dev.stowage.workloads.Workload;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads a scenario for the simulator from YAML. */
public final class ScenarioFile {
  private static final List<String> EVENT_KEYS =
      List.of("at", "fail", "restore", "drain", "slow", "speed", "delete");

  private ScenarioFile() {}

  /**
   * The scenario.
   *
   * @param warnings told of what was assumed
   * @throws InputException if the file is missing or wrong
   */
  public static Scenario read(Path file, Consumer<String> warnings) {
    YamlNodes yaml = new YamlNodes(file);
    var top = yaml.compose(TextFile.read(file, TextFile.TREE_MB, warnings));
    if (top == null) {
      throw new InputException(file, "this is empty; start with the key duration");
    }
    YamlFields fields =
        new YamlFields(
            yaml,
            top,
            List.of(
                "duration",
                "start",
                "seed",
                "rebalance",
                "services",
                "jobs",
                "applications",
                "events"));
    Scenario.Builder scenario = fields.checked(() -> Scenario.builder(fields.time("duration")));
    fields.ifPresent("start", key -> scenario.start(instant(fields.text(key))));
    fields.ifPresent("seed", key -> scenario.seed(fields.whole(key)));
    fields.ifPresent(
        "rebalance",
        key -> {
          YamlFields rebalance = fields.child(key, List.of("every", "below"));
          scenario.rebalance(
              rebalance.time("every"), rebalance.has("below") ? rebalance.number("below") : 0);
        });
    Set<List<Object>> applied = new HashSet<>();
    for (YamlWorkloads.Kind kind : YamlWorkloads.KINDS) {
      for (YamlFields entry : fields.children(kind.key(), kind.keys())) {
        Workload workload = entry.checked(() -> kind.reader().apply(entry));
        Duration at = entry.has("at") ? entry.time("at") : Duration.ZERO;
        if (!applied.add(List.of(workload.name(), at))) {
          throw entry.error(
              "there is already a workload "
                  + workload.name()
                  + "; to change it, give this one a later at");
        }
        entry.checked(() -> scenario.apply(at, workload, behaviour(entry)));
        entry.ifPresent("load", key -> scenario.load(workload.name(), entry.curve(key)));
      }
    }
    fields
        .children("events", EVENT_KEYS)
        .forEach(event -> event.checked(() -> add(event, scenario)));
    return scenario.build();
  }

  private static Instant instant(String text) {
    try {
      return ZonedDateTime.parse(text.replaceFirst(" ", "T")).toInstant();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "start must be a time with its offset, such as 2026-03-02T00:00Z", e);
    }
  }

  private static Behaviour behaviour(YamlFields entry) {
    Behaviour behaviour = Behaviour.PLAIN;
    behaviour =
        entry.has("starts_in") ? behaviour.withStartTime(entry.time("starts_in")) : behaviour;
    behaviour = entry.has("runs_for") ? behaviour.withRunTime(entry.time("runs_for")) : behaviour;
    behaviour = entry.has("uses") ? behaviour.withUse(entry.number("uses")) : behaviour;
    return entry.has("failures") ? behaviour.withFailures(entry.number("failures")) : behaviour;
  }

  private static Scenario.Builder add(YamlFields event, Scenario.Builder scenario) {
    List<String> verbs =
        Stream.of("fail", "restore", "drain", "slow", "delete").filter(event::has).toList();
    if (verbs.size() != 1 || event.has("speed") != event.has("slow")) {
      throw event.error(
          "an event has at, and one of fail, restore, drain, delete, or slow with speed");
    }
    Duration at = event.time("at");
    String subject = event.text(verbs.get(0));
    return switch (verbs.get(0)) {
      case "fail" -> scenario.fail(at, subject);
      case "restore" -> scenario.restore(at, subject);
      case "drain" -> scenario.drain(at, subject);
      case "slow" -> scenario.speed(at, subject, event.number("speed"));
      default -> scenario.delete(at, subject);
    };
  }
}
