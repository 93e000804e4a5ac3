package dev.stowage.testkit;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A policy broke the contract. The message is the story, then the code. */
public final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  private final Rule rule;
  private final @Nullable Long seed;
  private final String story;
  private final String code;

  Violation(Rule rule, OptionalLong seed, String story, String code, @Nullable Throwable cause) {
    super(code.isEmpty() ? story : story + "\n\nAs a test:\n\n" + code, cause);
    this.rule = rule;
    this.seed = seed.isPresent() ? seed.getAsLong() : null;
    this.story = story;
    this.code = code;
  }

  /** The rule that was broken. */
  public Rule rule() {
    return rule;
  }

  /** The seed whose first history breaks it; empty for a history that was written out. */
  public OptionalLong seed() {
    return seed == null ? OptionalLong.empty() : OptionalLong.of(seed);
  }

  /** What happened, step by step, in the smallest history found. */
  public String story() {
    return story;
  }

  /**
   * A JUnit test that replays that history; empty for one that was written out, and for {@link
   * Rule#SCORES}.
   */
  public String code() {
    return code;
  }
}
