package dev.stowage.kubernetes;

/**
 * Manifests cannot be used. The message names the file and, where they are known, the line, object
 * and field.
 */
public final class ManifestException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ManifestException(String where, String cause) {
    super(where + ": " + cause);
  }
}
