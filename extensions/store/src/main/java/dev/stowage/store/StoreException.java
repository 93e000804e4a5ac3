package dev.stowage.store;

/**
 * A store cannot be opened or written. The message names the store and the cause, and never has a
 * password.
 */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What went wrong. Later releases may add kinds. */
  public enum Kind {
    /** Another process is the writer. */
    IN_USE,
    /** Another process has taken over. */
    DEPOSED,
    /** It is missing, newer, foreign or damaged, and was left as it was. */
    UNREADABLE,
    /** The disk or the database failed, or the store was closed. */
    FAILED
  }

  private final Kind kind;

  /** An exception with no cause, since a driver's might show a password. */
  public StoreException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** What went wrong. */
  public Kind kind() {
    return kind;
  }
}
