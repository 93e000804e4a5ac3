package dev.stowage.kubernetes;

import org.jspecify.annotations.Nullable;

/** What YAML and JSON have in common. Every scalar is text; the model's types convert it. */
interface Tokens {
  enum Kind {
    MAP,
    LIST,
    END,
    TEXT,
    NULL,
    /** YAML's {@code <<}. */
    MERGE,
    ALIAS,
    END_OF_INPUT
  }

  /**
   * One token, and the line that it is on.
   *
   * @param text a scalar's value, or the anchor that an alias names
   * @param anchor the name given to this value, if any
   */
  record Token(Kind kind, String text, @Nullable String anchor, long line) {}

  /** The text is not of the kind that the parser reads. */
  final class SyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final long line;

    SyntaxException(long line, String cause) {
      super(cause);
      this.line = line;
    }
  }

  Token next();
}
