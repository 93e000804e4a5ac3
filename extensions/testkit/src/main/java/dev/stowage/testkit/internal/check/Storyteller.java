package dev.stowage.testkit.internal.check;

import static java.util.stream.Collectors.joining;

import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.ScoreScope;
import dev.stowage.testkit.Rule;
import dev.stowage.testkit.internal.history.JavaSource;
import dev.stowage.testkit.internal.history.Prose;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes up a failure for the policy's author. */
public record Storyteller(PolicyInfo policy, Map<String, String> settings, Failure failure) {
  /** Of a long list, this many are shown from each end. The test has them all. */
  private static final int SHOWN = 5;

  public String story() {
    Script script = upToTheFailure();
    Breach breach = failure.breach;
    StringBuilder story =
        new StringBuilder(
            "Policy %s broke the rule that %s.\n".formatted(policy.name(), breach.rule.promise()));
    if (breach.rule == Rule.SCORES) {
      return story + "\n" + breach.getMessage() + "\n" + advice();
    }
    script.seed().ifPresent(seed -> story.append("Seed: ").append(seed).append('\n'));
    story.append('\n').append(setup(script.setup()));
    story.append(script.machines().isEmpty() ? "No machines at the start.\n" : "Machines:\n");
    story.append(lines(script.machines().stream().map(Prose::of).toList()));
    List<String> steps = new ArrayList<>();
    for (Step step : script.steps()) {
      String answer =
          steps.size() < script.steps().size() - 1
              ? breach.answersBefore.get(steps.size()).placement()
              : "";
      steps.add(
          "%s. %s%s"
              .formatted(steps.size() + 1, step.text(), answer.isEmpty() ? "" : " -> " + answer));
    }
    story.append(steps.isEmpty() ? "As it is configured:\n" : "Steps:\n" + lines(steps));
    return story
        .append(String.valueOf(breach.getMessage()).indent(5))
        .append(advice())
        .toString()
        .stripTrailing();
  }

  private Script upToTheFailure() {
    Script script = failure.script;
    int steps = Math.min(failure.breach.answersBefore.size() + 1, script.steps().size());
    return script.withSteps(script.steps().subList(0, steps));
  }

  private static String setup(Script.Setup setup) {
    List<String> given = new ArrayList<>();
    setup.settings().forEach((key, value) -> given.add("the setting " + key + "=" + value));
    if (setup.policySeed() != 0) {
      given.add("the seed " + setup.policySeed());
    }
    if (setup.withMix()) {
      given.add("the requests that will be placed, as its mix");
    }
    return given.isEmpty() ? "" : "It is given " + String.join(", and ", given) + ".\n";
  }

  private static String lines(List<String> lines) {
    List<String> shown = new ArrayList<>(lines);
    if (lines.size() > 2 * SHOWN + 1) {
      shown.subList(SHOWN, lines.size() - SHOWN).clear();
      shown.add(SHOWN, "(" + (lines.size() - 2 * SHOWN) + " more)");
    }
    return shown.stream().map(line -> "  " + line + "\n").collect(joining());
  }

  private String advice() {
    return switch (failure.breach.rule) {
      case DETERMINISTIC ->
          "\nLook for unseeded randomness, a clock, a static field, the order of the mix, state that changes outside learn(), or state that is not saved.";
      case HONEST_SCOPE ->
          policy.scope() == ScoreScope.ANYTHING
              ? "\nA part depends on more than it says, scoreAll() is not the sum of the parts, or learn() hides a change."
              : "\nIt declares the scope "
                  + policy.scope()
                  + ", but depends on more, or learn() hides a change. Widen the scope.";
      case WITHIN_CAPACITY ->
          "\nNo policy should be able to do this. Please report it as a fault in Stowage.";
      case SCORES ->
          "\nNothing of its scores was tested. If it needs machines of some kind, give it a cluster of your own.";
      case NEVER_THROWS, FINISHES -> "";
    };
  }

  /** Empty for a history that was written out, and where no one history is at fault. */
  public String code() {
    Script script = failure.script;
    if (script.seed().isEmpty() || failure.breach.rule == Rule.SCORES) {
      return "";
    }
    Map<String, String> all = new TreeMap<>(settings);
    all.putAll(script.setup().settings());
    StringBuilder verifier =
        new StringBuilder("PolicyVerifier.of(" + policy.className().replace('$', '.') + "::new)");
    all.forEach((key, value) -> verifier.append('.').append(JavaSource.call("set", key, value)));
    // The later steps are part of the mix.
    Script needed = script.setup().withMix() ? script : upToTheFailure();
    return """
    // Imports: dev.stowage.core.*, dev.stowage.spi.*, dev.stowage.testkit.*, java.time.*, java.util.*, net.jqwik.api.*
    @Example
    void keepsTheContract() {
      History history = %s;
      %s.check(history);
    }
    """
        .formatted(needed.code().replace("\n", "\n  "), verifier);
  }
}
