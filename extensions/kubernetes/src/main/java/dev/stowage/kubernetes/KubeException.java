package dev.stowage.kubernetes;

/** The live scheduler cannot start. The message says why, in words for its operator. */
public final class KubeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** With its cause in words. */
  public KubeException(String message) {
    super(message);
  }
}
