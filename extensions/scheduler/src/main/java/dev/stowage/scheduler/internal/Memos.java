package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.stowage.scheduler.internal.shared.Memo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Says what a store must keep beside the ledger. {@link Restoration} reads the same fields, whose
 * names are part of the stored format.
 */
final class Memos {
  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Applications applications;
  private final Heartbeats heartbeats;
  private final Round round;

  Memos(
      Parts parts,
      Lifecycle lifecycle,
      Applications applications,
      Heartbeats heartbeats,
      Round round) {
    this.round = round;
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.applications = applications;
    this.heartbeats = heartbeats;
  }

  List<Memo> take() {
    return parts.unsaved.take().stream().map(key -> Memo.of(key, fieldsOf(key))).toList();
  }

  private Map<String, ?> fieldsOf(String key) {
    String name = key.substring(key.indexOf('/') + 1);
    if (key.startsWith(Unsaved.WORK)) {
      Task task = lifecycle.find(name);
      return task == null ? Map.of() : fieldsOf(task);
    }
    if (key.startsWith(Unsaved.APPLICATION)) {
      App app = applications.find(name);
      return app == null
          ? Map.of()
          : ImmutableMap.of("application", requireNonNull(app.spec), "queue", app.queue.path);
    }
    if (key.startsWith(Unsaved.MACHINE)) {
      return heartbeats.fieldsOf(name);
    }
    if (key.equals(Unsaved.ROUND)) {
      return round.fields();
    }
    return Map.of("queues", parts.tree.root.children.stream().map(queue -> queue.spec).toList());
  }

  private Map<String, ?> fieldsOf(Task task) {
    Job job = task.job;
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("work", task.work);
    fields.put("queue", job.queue.path);
    fields.put("number", task.number);
    fields.put("arrival", job.arrival);
    fields.put("arrivedAt", job.arrivedAt);
    fields.put("waitingSince", job.waitingSince);
    putUnless(fields, "size", job.size, job.declaredSize);
    putUnless(fields, "reclaims", job.reclaims, 0);
    if (task.run != null) {
      fields.put("start", job.startNumber);
      fields.put("machine", task.run.node.id);
      fields.put("record", task.run.record.incarnation());
      putUnless(fields, "knownAs", task.run.placed.incarnation(), task.run.record.incarnation());
      putUnless(fields, "endsBy", task.run.endsBy, Time.NEVER);
      putUnless(fields, "confirmed", task.run.confirmed ? 1 : 0, 0);
      if (job.warned()) {
        fields.put("evictAt", parts.warnings.evictionTime(job));
        fields.put("warning", job.warningNumber);
        fields.put(
            "neededBy", job.neededBy.stream().map(claim -> claim.job.first().name()).toList());
      }
    } else {
      putUnless(fields, "disrupted", task.isDisrupted() ? 1 : 0, 0);
      putLost(fields, task);
      putReservation(fields, task);
    }
    return fields;
  }

  private static void putLost(Map<String, Object> fields, Task task) {
    if (task.lost != null) {
      fields.put("lost", task.lost.incarnation());
      fields.put("lostOn", task.lost.machineId());
      fields.put("lostDevices", task.lost.devices().stream().map(Integer::longValue).toList());
      putUnless(fields, "evicted", task.evicted ? 1 : 0, 0);
    }
  }

  /** A job's first task speaks for all. */
  private static void putReservation(Map<String, Object> fields, Task task) {
    Reservation reservation = task.job.reservation;
    if (reservation == null || !task.equals(task.job.first())) {
      return;
    }
    if (reservation.isClaim) {
      fields.put(
          "victims",
          reservation.victims.stream()
              .flatMap(victim -> victim.tasks.stream())
              .map(Task::name)
              .toList());
    } else {
      fields.put("expectedAt", reservation.expectedAt);
      fields.put(
          "openToBackfill",
          reservation.openToBackfill.stream().map(node -> node.id).sorted().toList());
    }
  }

  private static void putUnless(Map<String, Object> fields, String name, long value, long usual) {
    if (value != usual) {
      fields.put(name, value);
    }
  }
}
