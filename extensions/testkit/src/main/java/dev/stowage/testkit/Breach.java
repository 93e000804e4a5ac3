package dev.stowage.testkit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A broken rule, with the answers of the steps that came before it. */
final class Breach extends Exception {
  private static final long serialVersionUID = 1;

  final Rule rule;
  final transient List<String> answersBefore;

  Breach(Rule rule, List<String> answersBefore, String what, @Nullable Throwable cause) {
    super(what, cause, false, false);
    this.rule = rule;
    this.answersBefore = List.copyOf(answersBefore);
  }
}
