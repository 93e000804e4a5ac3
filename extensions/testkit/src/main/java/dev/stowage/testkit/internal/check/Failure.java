package dev.stowage.testkit.internal.check;

import dev.stowage.testkit.internal.history.Script;

/** A history, and the rule that it breaks. */
public final class Failure extends Exception {
  private static final long serialVersionUID = 1;

  public final transient Script script;
  public final Breach breach;

  Failure(Script script, Breach breach) {
    super(null, null, false, false);
    this.script = script;
    this.breach = breach;
  }
}
