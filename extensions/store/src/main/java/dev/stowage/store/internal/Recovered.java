package dev.stowage.store.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Memo;
import dev.stowage.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a store's rows say. */
record Recovered(
    List<Machine> machines,
    List<Container> containers,
    long lastIncarnation,
    List<Memo> scheduler,
    List<Memo> workloads) {
  static Recovered of(Tables.Contents contents, String store) {
    Recovered recovered =
        new Recovered(
            new ArrayList<>(),
            new ArrayList<>(),
            contents.lastIncarnation(),
            new ArrayList<>(),
            new ArrayList<>());
    LedgerJson ledger = new LedgerJson();
    for (Row row : contents.rows()) {
      try {
        JsonNode json = Json.MAPPER.readTree(requireNonNull(row.body()));
        switch (row.kind()) {
          case Unwritten.MACHINE -> recovered.machines.add(LedgerJson.machine(json));
          case Unwritten.CONTAINER -> recovered.containers.add(ledger.container(json));
          case Unwritten.SCHEDULER -> recovered.scheduler.add(MemoJson.read(json, ledger));
          case Unwritten.WORKLOADS -> recovered.workloads.add(MemoJson.read(json, ledger));
          default -> throw new IllegalArgumentException("this kind is unknown");
        }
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
    return recovered;
  }

  Cluster.Builder into(Cluster.Builder cluster) {
    return cluster.machines(machines).restore(containers, lastIncarnation);
  }
}
