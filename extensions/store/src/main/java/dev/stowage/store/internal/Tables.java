package dev.stowage.store.internal;

import com.google.common.primitives.Longs;
import dev.stowage.store.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL that both databases share. Each method is part of its caller's transaction. */
final class Tables {
  /**
   * Whatever format 1 holds is valid in format 2 too, so a writer changes the number first and the
   * rows later.
   */
  static final int FORMAT = 2;

  /**
   * @param checksum the sum of the rows' checksums, the epoch and the last incarnation
   */
  record Contents(long epoch, long lastIncarnation, long checksum, List<Row> rows) {}

  private final Connection connection;
  private final String name;

  Tables(Connection connection, String name) {
    this.connection = connection;
    this.name = name;
  }

  /**
   * @param ending what follows the definition of the table of records
   */
  void create(String ending) throws SQLException {
    execute(
        "CREATE TABLE stowage_store (format INTEGER NOT NULL, epoch BIGINT NOT NULL, holder TEXT NOT NULL, lease_end BIGINT NOT NULL,"
            + " last_incarnation BIGINT NOT NULL, checksum BIGINT NOT NULL)");
    execute(
        "CREATE TABLE stowage_records (kind TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, name))"
            + ending);
    execute("INSERT INTO stowage_store VALUES (" + FORMAT + ", 0, '', 0, 0, 0)");
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The first cell of a query's result, if it has a row. */
  Optional<String> ask(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      return result.next() ? Optional.ofNullable(result.getString(1)) : Optional.empty();
    }
  }

  long number(String sql) throws SQLException {
    Long number = ask(sql).map(Longs::tryParse).orElse(null);
    if (number == null) {
      throw unreadable("it is damaged: its header is missing or wrong");
    }
    return number;
  }

  int update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement.executeUpdate();
    }
  }

  void checkFormat() throws SQLException {
    long format = number("SELECT format FROM stowage_store");
    if (format < 1 || format > FORMAT) {
      throw unreadable(
          "it has format "
              + format
              + ", and this release reads formats 1 to "
              + FORMAT
              + (format > FORMAT ? "; use a newer release" : ""));
    }
  }

  Contents read() throws SQLException {
    checkFormat();
    List<Row> rows = new ArrayList<>();
    long checksum = 0;
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(10_000);
      try (ResultSet result =
          statement.executeQuery("SELECT kind, name, body FROM stowage_records")) {
        while (result.next()) {
          Row row =
              new Row(
                  String.valueOf(result.getString(1)).intern(),
                  String.valueOf(result.getString(2)),
                  result.getString(3));
          checksum += row.checksum();
          rows.add(row);
        }
      }
    }
    long lastIncarnation = number("SELECT last_incarnation FROM stowage_store");
    long epoch = number("SELECT epoch FROM stowage_store");
    checksum += lastIncarnation + epoch;
    if (checksum != number("SELECT checksum FROM stowage_store")) {
      throw unreadable("it is damaged: its records do not match their checksum");
    }
    return new Contents(epoch, lastIncarnation, checksum, rows);
  }

  /** Begins the next epoch, unless anything has been written since the contents were read. */
  Optional<Contents> beginEpoch(Contents read) throws SQLException {
    Contents next =
        new Contents(read.epoch + 1, read.lastIncarnation, read.checksum + 1, read.rows);
    return update(
                "UPDATE stowage_store SET format = ?, epoch = ?, checksum = ? WHERE epoch = ? AND checksum = ?",
                FORMAT,
                next.epoch,
                next.checksum,
                read.epoch,
                read.checksum)
            == 1
        ? Optional.of(next)
        : Optional.empty();
  }

  /** The header comes first, so that its lock keeps the epoch from changing until the commit. */
  void write(long epoch, Collection<Row> rows, long lastIncarnation, long checksum)
      throws SQLException {
    if (update(
            "UPDATE stowage_store SET last_incarnation = ?, checksum = ? WHERE epoch = ?",
            lastIncarnation,
            checksum + lastIncarnation + epoch,
            epoch)
        != 1) {
      throw deposed(name);
    }
    try (PreparedStatement put =
            connection.prepareStatement(
                "INSERT INTO stowage_records VALUES (?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET body = excluded.body");
        PreparedStatement delete =
            connection.prepareStatement(
                "DELETE FROM stowage_records WHERE kind = ? AND name = ?")) {
      for (Row row : rows) {
        PreparedStatement statement = row.body() == null ? delete : put;
        statement.setString(1, row.kind());
        statement.setString(2, row.name());
        if (row.body() != null) {
          statement.setString(3, row.body());
        }
        statement.addBatch();
      }
      delete.executeBatch();
      put.executeBatch();
    }
  }

  private StoreException unreadable(String cause) {
    return new StoreException(StoreException.Kind.UNREADABLE, name + ": " + cause);
  }

  static StoreException deposed(String name) {
    return new StoreException(
        StoreException.Kind.DEPOSED, name + ": another process has taken over");
  }

  static void closeQuietly(@Nullable AutoCloseable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (Exception e) {
      // All that was committed stays, and the system frees the rest when the process ends.
    }
  }
}
