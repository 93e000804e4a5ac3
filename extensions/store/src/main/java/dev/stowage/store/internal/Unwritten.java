package dev.stowage.store.internal;

import com.google.common.hash.Hashing;
import dev.stowage.core.Change;
import dev.stowage.core.Container;
import dev.stowage.core.Journal;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.StateRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The changes since the last commit. Of several to one record, only the last is written. */
final class Unwritten implements Journal {
  static final String MACHINE = "machine";
  static final String CONTAINER = "container";
  static final String SCHEDULER = "scheduler";
  static final String WORKLOADS = "workloads";

  /** PostgreSQL cannot index a key of some thousand bytes. */
  private static final int LONGEST_NAME = 512;

  private record Key(String kind, String name) {}

  /** Of each stored row, so that the sum can follow a change without reading it. */
  private final Map<Key, Long> checksums = new HashMap<>();

  private Map<Key, Supplier<@Nullable JsonNode>> changes = new LinkedHashMap<>();
  private long checksum;
  private long lastIncarnation;
  private long writtenIncarnation;

  Unwritten(Tables.Contents stored) {
    stored.rows().forEach(this::count);
    lastIncarnation = stored.lastIncarnation();
    writtenIncarnation = lastIncarnation;
  }

  @Override
  public void write(List<Change> committed) {
    for (Change change : committed) {
      if (change instanceof Change.OfContainer container) {
        Container latest = container.after().or(container::before).orElseThrow();
        lastIncarnation = Math.max(lastIncarnation, latest.incarnation());
        changes.put(
            new Key(CONTAINER, latest.name()),
            () -> container.after().isEmpty() ? null : LedgerJson.write(latest));
      } else if (change instanceof Change.OfMachine machine) {
        Machine latest = machine.after().or(machine::before).orElseThrow();
        changes.put(
            new Key(MACHINE, latest.id()),
            () -> machine.after().isEmpty() ? null : LedgerJson.write(latest));
      }
    }
  }

  void add(Machine machine) {
    changes.put(new Key(MACHINE, machine.id()), () -> LedgerJson.write(machine));
  }

  void add(String kind, DirtyRecords.Key changed, @Nullable StateRecord record) {
    String key = RecordJson.key(changed);
    changes.put(new Key(kind, key), () -> record == null ? null : RecordJson.write(key, record));
  }

  void writeTo(Database database) {
    if (changes.isEmpty()) {
      return;
    }
    List<Row> rows = new ArrayList<>();
    changes.forEach(
        (key, body) -> {
          JsonNode json = body.get();
          Row row =
              new Row(
                  key.kind,
                  storedName(key.name),
                  json == null ? null : Json.MAPPER.writeValueAsString(json));
          if (count(row)) {
            rows.add(row);
          }
        });
    changes = new LinkedHashMap<>();
    if (!rows.isEmpty() || lastIncarnation != writtenIncarnation) {
      database.write(rows, lastIncarnation, checksum);
      writtenIncarnation = lastIncarnation;
    }
  }

  /** Says whether it differs from what is stored. */
  private boolean count(Row row) {
    Key key = new Key(row.kind(), row.name());
    long now = row.checksum();
    Long before = row.body() == null ? checksums.remove(key) : checksums.put(key, now);
    checksum += now - (before == null ? 0 : before);
    return before == null ? row.body() != null : before != now;
  }

  /**
   * The body has the real name. A backslash marks one that had to be replaced, and occurs in no
   * other.
   */
  private static String storedName(String name) {
    boolean plain =
        name.length() <= LONGEST_NAME
            && name.chars().allMatch(c -> c >= ' ' && c <= '~' && c != '\\');
    return plain ? name : "\\" + Hashing.sha256().hashUnencodedChars(name);
  }
}
