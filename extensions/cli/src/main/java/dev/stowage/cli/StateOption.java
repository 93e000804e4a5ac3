package dev.stowage.cli;

import dev.stowage.store.Store;
import java.time.Duration;
import picocli.CommandLine.Option;

/** {@code --state}: the store that a command works on. */
final class StateOption {
  static final String DESCRIPTION = "The store: an SQLite file, or a JDBC URL of PostgreSQL.";

  /** A little over a lease, so that a run after a crash waits for it to end. */
  private static final Duration LEASE_AND_MORE = Duration.ofSeconds(15);

  @Option(names = "--state", required = true, paramLabel = "DB", description = DESCRIPTION)
  String database = "";

  /** An SQLite file's lock ends with its process, so there is nothing to wait for. */
  static Store.Builder builder(String database) {
    return Store.builder(database)
        .standBy(database.startsWith("jdbc:postgresql:") ? LEASE_AND_MORE : Duration.ZERO);
  }
}
