package dev.stowage.store.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.scheduler.internal.records.WorkRecord;
import dev.stowage.store.StoreException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * What a store's rows say.
 *
 * @param workInOwnRows the work that is not kept with a container, by name
 */
record Recovered(
    List<Machine> machines,
    List<Container> containers,
    long lastIncarnation,
    SavedRecords scheduler,
    SavedRecords workloads,
    Map<String, WorkRecord> workInOwnRows) {

  private record WithWork(Container container, WorkRecord work) {}

  static Recovered of(Tables.Contents contents, String store) {
    LedgerJson ledger = new LedgerJson();
    List<Row> rows = contents.rows();
    Iterator<Object> values =
        rows.parallelStream().map(row -> read(row, ledger, store)).toList().iterator();
    Recovered recovered =
        new Recovered(
            new ArrayList<>(),
            new ArrayList<>(),
            contents.lastIncarnation(),
            new SavedRecords(),
            new SavedRecords(),
            new LinkedHashMap<>());
    rows.forEach(row -> recovered.add(row.kind(), values.next()));
    // Format 1 gave all work a row of its own.
    recovered.containers.replaceAll(
        container -> {
          WorkRecord work = recovered.workInOwnRows.get(container.name());
          return work == null ? container : ledger.withTermsOf(work, container);
        });
    return recovered;
  }

  private void add(String kind, Object value) {
    if (value instanceof WithWork both) {
      containers.add(both.container);
      scheduler.add(both.work);
    } else if (value instanceof Container container) {
      containers.add(container);
    } else if (value instanceof Machine machine) {
      machines.add(machine);
    } else {
      (kind.equals(Unwritten.SCHEDULER) ? scheduler : workloads).add((StateRecord) value);
    }
    if (value instanceof WorkRecord work) {
      workInOwnRows.put(work.name(), work);
    }
  }

  private static Object withAnyWork(JsonNode json, LedgerJson ledger) {
    Container container = ledger.container(json);
    JsonNode work = json.get(Unwritten.SCHEDULER);
    if (work == null) {
      return container;
    }
    WorkRecord record = WorkRecordJson.read(work, container, ledger);
    return new WithWork(ledger.withTermsOf(record, container), record);
  }

  private static Object read(Row row, LedgerJson ledger, String store) {
    try {
      JsonNode json = Json.MAPPER.readTree(requireNonNull(row.body()));
      return switch (row.kind()) {
        case Unwritten.MACHINE -> LedgerJson.machine(json);
        case Unwritten.CONTAINER -> withAnyWork(json, ledger);
        case Unwritten.SCHEDULER, Unwritten.WORKLOADS -> RecordJson.read(json, ledger);
        default -> throw new IllegalArgumentException("this kind is unknown");
      };
    } catch (RuntimeException e) {
      throw new StoreException(
          StoreException.Kind.UNREADABLE,
          store
              + ": the record of "
              + row.kind()
              + " "
              + row.name()
              + " cannot be read: "
              + e.getMessage());
    }
  }

  Cluster.Builder into(Cluster.Builder cluster) {
    return cluster.machines(machines).restore(containers, lastIncarnation);
  }
}
