package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;

/**
 * Something that a controller {@linkplain Control#putNote keeps} with its scheduler, which makes
 * nothing of it. Begin the key with a prefix of your own; {@code stowage.dev/} is taken.
 *
 * @param work any that it is about, which is not thereby submitted
 */
public record Note(String key, List<String> values, List<Work> work) {
  /** Copies the lists. */
  public Note {
    checkArgument(!key.isBlank(), "a note's key is blank");
    values = List.copyOf(values);
    work = List.copyOf(work);
  }
}
