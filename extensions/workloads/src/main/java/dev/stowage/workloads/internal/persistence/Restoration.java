package dev.stowage.workloads.internal.persistence;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.stowage.scheduler.internal.records.SavedRecords;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.Applied;
import dev.stowage.workloads.internal.records.WorkloadRecords.Counters;
import dev.stowage.workloads.internal.records.WorkloadRecords.CronRun;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import dev.stowage.workloads.internal.records.WorkloadRecords.TaskOutcome;
import dev.stowage.workloads.internal.runtime.Controller;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Sorts stored records by workload, and has each controller go on from its own. */
public final class Restoration {
  private Restoration() {}

  /** Gives the controllers by name. */
  public static Map<String, Controller> restore(
      SavedRecords saved, Function<Workload, Controller> controllerFor) {
    Map<String, Controller> controllers = new TreeMap<>();
    saved.of(Applied.class).stream()
        .sorted(comparing(Applied::name))
        .forEachOrdered(
            applied -> controllers.put(applied.name(), controllerFor.apply(applied.workload())));
    Map<String, Counters> counters = Maps.uniqueIndex(saved.of(Counters.class), Counters::name);
    ListMultimap<String, MemberRecord> members =
        byWorkload(
            saved.of(MemberRecord.class),
            comparingLong(MemberRecord::number).thenComparing(MemberRecord::name));
    ListMultimap<String, CronRun> runs =
        byWorkload(saved.of(CronRun.class), comparing(CronRun::name));
    ListMultimap<String, TaskOutcome> outcomes =
        byWorkload(saved.of(TaskOutcome.class), comparingLong(TaskOutcome::number));
    controllers.forEach(
        (name, controller) ->
            controller.restore(
                new OfController(
                    requireNonNull(counters.get(name), name),
                    members.get(name),
                    runs.get(name),
                    outcomes.get(name))));
    return controllers;
  }

  private static <R extends StateRecord> ListMultimap<String, R> byWorkload(
      List<R> records, Comparator<R> order) {
    return Multimaps.index(
        records.stream().sorted(order).iterator(),
        record -> record.name().substring(0, record.name().indexOf('/')));
  }
}
