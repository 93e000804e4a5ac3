package dev.stowage.store.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.store.StoreException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a store's rows say. */
record Recovered(
    List<Machine> machines,
    List<Container> containers,
    long lastIncarnation,
    SavedRecords scheduler,
    SavedRecords workloads) {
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
            new SavedRecords());
    for (Row row : rows) {
      switch (row.kind()) {
        case Unwritten.MACHINE -> recovered.machines.add((Machine) values.next());
        case Unwritten.CONTAINER -> recovered.containers.add((Container) values.next());
        case Unwritten.SCHEDULER -> recovered.scheduler.add((StateRecord) values.next());
        default -> recovered.workloads.add((StateRecord) values.next());
      }
    }
    return recovered;
  }

  private static Object read(Row row, LedgerJson ledger, String store) {
    try {
      JsonNode json = Json.MAPPER.readTree(requireNonNull(row.body()));
      return switch (row.kind()) {
        case Unwritten.MACHINE -> LedgerJson.machine(json);
        case Unwritten.CONTAINER -> ledger.container(json);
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
