package dev.stowage.testkit;

import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.ScoreScope;
import java.util.Map;

/** Writes up a failure for the policy's author. */
record Storyteller(PolicyInfo policy, Map<String, String> settings) {
  Violation tell(History history, Breach breach) {
    Script script = history.script();
    int failedStep = Math.min(breach.answersBefore.size(), history.events().size() - 1);
    StringBuilder story = new StringBuilder();
    story.append(
        "Policy %s broke the rule that %s.\n".formatted(policy.name(), breach.rule.promise()));
    if (script != null) {
      story.append("Seed: ").append(script.seed()).append('\n');
    }
    story.append(history.machines().isEmpty() ? "\nNo machines at the start.\n" : "\nMachines:\n");
    history
        .machines()
        .forEach(machine -> story.append("  ").append(Prose.of(machine)).append('\n'));
    story.append("Steps:\n");
    for (int step = 0; step <= failedStep; step++) {
      String answer = step < failedStep ? breach.answersBefore.get(step) : "";
      story.append(
          "  %s. %s%s\n"
              .formatted(
                  step + 1,
                  history.events().get(step).text(),
                  answer.isEmpty() ? "" : " -> " + answer));
    }
    story.append(String.valueOf(breach.getMessage()).indent(5)).append(advice(breach.rule));
    String code =
        script == null
            ? ""
            : code(
                new Script(
                    script.seed(), script.machines(), script.steps().subList(0, failedStep + 1)));
    return new Violation(
        breach.rule,
        script == null ? null : script.seed(),
        story.toString().stripTrailing(),
        code,
        breach.getCause());
  }

  private String advice(Rule rule) {
    return switch (rule) {
      case DETERMINISTIC ->
          "\nLook for unseeded randomness, a clock, a static field, or state that changes outside learn().";
      case HONEST_SCOPE ->
          policy.scope() == ScoreScope.ANYTHING
              ? "\nA part depends on more than it says, scoreAll() is not the sum of the parts, or learn() hides a change."
              : "\nIt declares the scope "
                  + policy.scope()
                  + ", but depends on more, or learn() hides a change. Widen the scope.";
      case WITHIN_CAPACITY ->
          "\nNo policy should be able to do this. Please report it as a fault in Stowage.";
      case NEVER_THROWS, FINISHES -> "";
    };
  }

  private String code(Script script) {
    StringBuilder verifier =
        new StringBuilder("PolicyVerifier.of(" + policy.className().replace('$', '.') + "::new)");
    settings.forEach(
        (key, value) -> verifier.append(".set(%s, %s)".formatted(literal(key), literal(value))));
    return """
        // Imports: dev.stowage.core.*, dev.stowage.spi.*, dev.stowage.testkit.*, java.util.*, net.jqwik.api.*
        @Example
        void keepsTheContract() {
          History history = %s;
          %s.check(history);
        }
        """
        .formatted(script.code().replace("\n", "\n  "), verifier);
  }

  private static String literal(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}
