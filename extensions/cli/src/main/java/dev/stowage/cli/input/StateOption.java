package dev.stowage.cli.input;

import dev.stowage.cli.output.Streams;
import dev.stowage.store.Store;
import dev.stowage.store.StoreException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Option;

/** {@code --state}: the store that a command works on. */
public final class StateOption {
  public static final String DESCRIPTION =
      "The store: an SQLite file, or a JDBC URL of PostgreSQL.";

  /** A little over a lease, so that a run after a crash waits for it to end. */
  private static final Duration LEASE_AND_MORE = Duration.ofSeconds(15);

  @Option(names = "--state", required = true, paramLabel = "DB", description = DESCRIPTION)
  public String database = "";

  /** An SQLite file's lock ends with its process, so there is nothing to wait for. */
  public static Store open(String database, UnaryOperator<Store.Builder> options, Streams streams) {
    Store.Builder builder = options.apply(Store.builder(database));
    try {
      return builder.open();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.IN_USE || !database.startsWith("jdbc:postgresql:")) {
        throw e;
      }
      streams.warn(e.getMessage() + "; waiting up to " + LEASE_AND_MORE.toSeconds() + " s");
      return builder.standBy(LEASE_AND_MORE).open();
    }
  }
}
