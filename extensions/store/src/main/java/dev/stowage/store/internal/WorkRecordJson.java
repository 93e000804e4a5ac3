package dev.stowage.store.internal;

import static dev.stowage.store.internal.Json.NODES;

import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.records.WorkRecord;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The fields of a {@link WorkRecord}, in the manner of {@link RecordJson}. */
final class WorkRecordJson {
  private WorkRecordJson() {}

  static void write(WorkRecord record, ObjectNode json) {
    Json.tag(json, "work", "work", SchedulerJson.write(record.work()))
        .put("queue", record.queue())
        .put("number", record.number())
        .put("arrival", record.arrival())
        .put("arrivedAt", record.arrivedAt())
        .put("waitingSince", record.waitingSince());
    Json.putUnless(json, "size", record.size(), record.work().gangSize());
    Json.putUnless(json, "reclaims", record.reclaims(), 0);
    if (record.stage() instanceof WorkRecord.Running running) {
      write(running, json);
    } else if (record.stage() instanceof WorkRecord.Waiting waiting) {
      write(waiting, json);
    }
  }

  private static void write(WorkRecord.Running running, ObjectNode json) {
    json.put("start", running.start())
        .put("machine", running.machine())
        .put("record", running.incarnation());
    Json.putUnless(json, "knownAs", running.knownAs(), running.incarnation());
    Json.putUnless(json, "endsBy", running.endsBy(), TimerQueue.NEVER);
    Json.putFlag(json, "confirmed", running.confirmed());
    WorkRecord.Warning warning = running.warning();
    if (warning != null) {
      json.put("evictAt", warning.evictAt())
          .put("warning", warning.number())
          .set("neededBy", Json.array(warning.neededBy(), NODES::stringNode));
    }
  }

  private static void write(WorkRecord.Waiting waiting, ObjectNode json) {
    Json.putFlag(json, "disrupted", waiting.disrupted());
    WorkRecord.LastRun last = waiting.lastRun();
    if (last != null) {
      json.put("lost", last.incarnation())
          .put("lostOn", last.machine())
          .set("lostDevices", Json.array(last.devices(), NODES::numberNode));
      Json.putFlag(json, "evicted", last.evicted());
    }
    if (waiting.held() instanceof WorkRecord.Claim claim) {
      json.set("victims", Json.array(claim.victims(), NODES::stringNode));
    } else if (waiting.held() instanceof WorkRecord.Hold hold) {
      json.put("expectedAt", hold.expectedAt())
          .set("openToBackfill", Json.array(hold.openToBackfill(), NODES::stringNode));
    }
  }

  static WorkRecord read(JsonNode json, LedgerJson ledger) {
    Work work = SchedulerJson.work(Json.tagged(json, "work", "work"), ledger);
    return new WorkRecord(
        work,
        ledger.intern(Json.text(json, "queue")),
        Json.number(json, "number", 0),
        Json.number(json, "arrival", 0),
        Json.number(json, "arrivedAt", 0),
        Json.number(json, "waitingSince", 0),
        Json.count(json, "size", work.gangSize()),
        Json.count(json, "reclaims", 0),
        json.has("record") ? running(json, ledger) : waiting(json));
  }

  private static WorkRecord.Stage running(JsonNode json, LedgerJson ledger) {
    long incarnation = json.required("record").longValue();
    return new WorkRecord.Running(
        Json.number(json, "start", 0),
        ledger.intern(Json.text(json, "machine")),
        incarnation,
        Json.number(json, "knownAs", incarnation),
        Json.number(json, "endsBy", TimerQueue.NEVER),
        Json.flag(json, "confirmed"),
        json.has("evictAt")
            ? new WorkRecord.Warning(
                Json.number(json, "evictAt", 0),
                Json.number(json, "warning", 0),
                texts(json, "neededBy"))
            : null);
  }

  private static WorkRecord.Stage waiting(JsonNode json) {
    WorkRecord.LastRun last =
        json.has("lost")
            ? new WorkRecord.LastRun(
                Json.number(json, "lost", 0),
                Json.text(json, "lostOn"),
                Json.list(json.path("lostDevices"), JsonNode::intValue),
                Json.flag(json, "evicted"))
            : null;
    WorkRecord.HeldRoom held =
        json.has("victims")
            ? new WorkRecord.Claim(texts(json, "victims"))
            : json.has("expectedAt")
                ? new WorkRecord.Hold(
                    Json.number(json, "expectedAt", 0), texts(json, "openToBackfill"))
                : null;
    return new WorkRecord.Waiting(Json.flag(json, "disrupted"), last, held);
  }

  private static List<String> texts(JsonNode json, String field) {
    return Json.list(json.path(field), JsonNode::stringValue);
  }
}
