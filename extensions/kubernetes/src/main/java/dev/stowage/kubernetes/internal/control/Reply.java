package dev.stowage.kubernetes.internal.control;

/**
 * What came of a call.
 *
 * @param detail the cause of a failure, or the answer to a question
 */
public record Reply(Kind kind, String detail) {
  public static final Reply DONE = new Reply(Kind.DONE, "");

  public enum Kind {
    DONE,
    /** It had no effect, and would be refused again. */
    REFUSED,
    /** The pod does not exist. */
    GONE,
    /** It had no effect, and may be made again. */
    BUSY,
    /** It may or may not have taken effect. */
    UNKNOWN
  }
}
