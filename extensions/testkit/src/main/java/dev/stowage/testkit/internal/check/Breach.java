package dev.stowage.testkit.internal.check;

import dev.stowage.testkit.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A broken rule, with the answers of the steps that came before it. */
public final class Breach extends Exception {
  private static final long serialVersionUID = 1;

  public final Rule rule;
  final transient List<Answer> answersBefore;

  Breach(Rule rule, List<Answer> answersBefore, String what, @Nullable Throwable cause) {
    super(what, cause, false, false);
    this.rule = rule;
    this.answersBefore = List.copyOf(answersBefore);
  }
}
