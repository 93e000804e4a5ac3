package dev.stowage.store.internal;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Journal;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.Durable;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.scheduler.internal.records.WorkRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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

  /** The names whose container or work has changed. The two share a row where both exist. */
  private Set<String> changedNames = new LinkedHashSet<>();

  private Function<String, Optional<Container>> containers = name -> Optional.empty();
  private Function<String, @Nullable WorkRecord> work = name -> null;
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
        changedNames.add(latest.name());
      } else if (change instanceof Change.OfMachine machine) {
        Machine latest = machine.after().or(machine::before).orElseThrow();
        changes.put(
            new Key(MACHINE, latest.id()),
            () -> machine.after().isEmpty() ? null : LedgerJson.write(latest));
      }
    }
  }

  /**
   * Begins to follow a cluster. Until it {@linkplain #follow(Durable.OfWork) follows a scheduler}
   * too, work stays as it was stored.
   */
  void follow(Cluster cluster, Recovered stored) {
    containers = cluster::container;
    SavedRecords saved = stored.scheduler();
    Supplier<Map<String, WorkRecord>> byName =
        Suppliers.memoize(() -> Maps.uniqueIndex(saved.of(WorkRecord.class), WorkRecord::name));
    work = name -> byName.get().get(name);
    // Format 1 gave all work a row of its own.
    stored.workInOwnRows().keySet().stream()
        .filter(name -> cluster.container(name).isPresent())
        .forEach(changedNames::add);
  }

  void follow(Durable.OfWork scheduler) {
    work = scheduler::workRecord;
  }

  void add(Machine machine) {
    changes.put(new Key(MACHINE, machine.id()), () -> LedgerJson.write(machine));
  }

  void add(String kind, DirtyRecords.Key changed, @Nullable StateRecord record) {
    if (changed.type() == WorkRecord.class) {
      changedNames.add(changed.name());
    } else {
      put(kind, changed, record);
    }
  }

  private void put(String kind, DirtyRecords.Key changed, @Nullable StateRecord record) {
    String key = RecordJson.key(changed);
    changes.put(new Key(kind, key), () -> record == null ? null : RecordJson.write(key, record));
  }

  private void putContainerAndWork(String name) {
    Container container = containers.apply(name).orElse(null);
    WorkRecord record = work.apply(name);
    changes.put(new Key(CONTAINER, name), () -> container == null ? null : body(container, record));
    put(SCHEDULER, new DirtyRecords.Key(WorkRecord.class, name), container == null ? record : null);
  }

  private static JsonNode body(Container container, @Nullable WorkRecord work) {
    ObjectNode json = LedgerJson.write(container, work == null ? null : work.terms());
    if (work != null) {
      WorkRecordJson.write(work, container, json.putObject(SCHEDULER));
    }
    return json;
  }

  void writeTo(Database database) {
    changedNames.forEach(this::putContainerAndWork);
    changedNames = new LinkedHashSet<>();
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
