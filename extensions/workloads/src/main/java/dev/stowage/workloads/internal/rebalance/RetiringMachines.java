package dev.stowage.workloads.internal.rebalance;

import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.workloads.internal.records.WorkloadRecords.Retiring;
import dev.stowage.workloads.internal.runtime.Agenda;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The machines that the autoscaler has cordoned, and opens again if their moves fail. */
public final class RetiringMachines {
  private final Agenda agenda;
  private final DirtyRecords records;
  private final Set<String> ids = new LinkedHashSet<>();

  public RetiringMachines(Agenda agenda, DirtyRecords records, List<Retiring> saved) {
    this.agenda = agenda;
    this.records = records;
    saved.stream().map(Retiring::name).sorted().forEach(ids::add);
  }

  public List<String> ids() {
    return List.copyOf(ids);
  }

  public void add(String id) {
    if (ids.add(id)) {
      records.put(new Retiring(id, agenda.now()));
    }
  }

  public void remove(String id) {
    if (ids.remove(id)) {
      records.delete(Retiring.class, id);
    }
  }
}
