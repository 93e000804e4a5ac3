package dev.stowage.store.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.scheduler.internal.records.EndedRecord;
import dev.stowage.scheduler.internal.records.SchedulerRecords;
import dev.stowage.scheduler.internal.records.SchedulerRecords.BookedWindow;
import dev.stowage.scheduler.internal.records.SchedulerRecords.NextInLine;
import dev.stowage.scheduler.internal.records.SchedulerRecords.Queues;
import dev.stowage.scheduler.internal.records.SchedulerRecords.Registration;
import dev.stowage.scheduler.internal.records.SchedulerRecords.WatchedMachine;
import dev.stowage.scheduler.internal.records.StateRecord;
import dev.stowage.scheduler.internal.records.WorkRecord;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.Applied;
import dev.stowage.workloads.internal.records.WorkloadRecords.Booting;
import dev.stowage.workloads.internal.records.WorkloadRecords.Counters;
import dev.stowage.workloads.internal.records.WorkloadRecords.CronRun;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.Releasing;
import dev.stowage.workloads.internal.records.WorkloadRecords.Retiring;
import dev.stowage.workloads.internal.records.WorkloadRecords.TaskOutcome;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each type of {@link StateRecord} as JSON: an object of its key and its fields. A flag is the
 * number 1, and a field that is no number, text or list is an object whose one key says what it is.
 */
final class RecordJson {
  private interface Reader<R> {
    R read(String name, JsonNode fields, LedgerJson ledger);
  }

  /**
   * @param prefix what its keys have before its name
   */
  private record Codec<R extends StateRecord>(
      Class<R> type, String prefix, BiConsumer<R, ObjectNode> writer, Reader<R> reader) {
    void write(StateRecord record, ObjectNode fields) {
      writer.accept(type.cast(record), fields);
    }
  }

  private static final List<Codec<?>> CODECS =
      List.of(
          new Codec<>(
              WorkRecord.class,
              "work/",
              (record, json) -> WorkRecordJson.write(record, null, json),
              (name, json, ledger) -> WorkRecordJson.read(json, null, ledger)),
          new Codec<>(
              Queues.class,
              "queues",
              (record, json) ->
                  json.set(
                      "queues",
                      Json.array(
                          record.queues(),
                          queue -> Json.object().set("queue", SchedulerJson.write(queue)))),
              (name, json, ledger) ->
                  new Queues(
                      Json.list(
                          json.required("queues"),
                          each -> SchedulerJson.queue(each.required("queue"))))),
          new Codec<>(
              NextInLine.class,
              "round",
              (record, json) ->
                  json.put("passes", record.passes()).put("overdue", record.overdue()),
              (name, json, ledger) ->
                  new NextInLine(Json.count(json, "passes", 0), Json.text(json, "overdue"))),
          new Codec<>(
              EndedRecord.class,
              "ended/",
              EndedRecordJson::write,
              (name, json, ledger) -> EndedRecordJson.read(json, ledger)),
          new Codec<>(
              SchedulerRecords.Settings.class,
              "settings",
              (record, json) ->
                  Json.putFlag(
                      json.put("mastersShare", record.mastersShare())
                          .put("endedTime", record.endedTime()),
                      "spotMachines",
                      record.spotMachines()),
              (name, json, ledger) ->
                  new SchedulerRecords.Settings(
                      json.required("mastersShare").doubleValue(),
                      Json.flag(json, "spotMachines"),
                      json.required("endedTime").longValue())),
          new Codec<>(
              Registration.class,
              "application/",
              (record, json) ->
                  Json.tag(
                          json,
                          "application",
                          "application",
                          SchedulerJson.write(record.application()))
                      .put("queue", record.queue()),
              (name, json, ledger) ->
                  new Registration(
                      SchedulerJson.application(Json.tagged(json, "application", "application")),
                      Json.text(json, "queue"))),
          new Codec<>(WatchedMachine.class, "heartbeats/", RecordJson::write, RecordJson::watched),
          new Codec<>(
              BookedWindow.class,
              "window/",
              (record, json) ->
                  json.put("queue", record.queue())
                      .set("window", SchedulerJson.write(record.window()))
                      .set("machines", Json.array(record.machines(), Json.NODES::stringNode)),
              (name, json, ledger) ->
                  new BookedWindow(
                      SchedulerJson.window(json.required("window"), ledger),
                      Json.text(json, "queue"),
                      Json.list(json.path("machines"), JsonNode::stringValue))),
          new Codec<>(
              SchedulerRecords.KeptNote.class,
              "note/",
              (record, json) -> {
                Json.putList(json, "words", record.note().values(), Json.NODES::stringNode);
                Json.putList(json, "work", record.note().work(), SchedulerJson::write);
              },
              (name, json, ledger) ->
                  new SchedulerRecords.KeptNote(
                      new Note(
                          name,
                          Json.list(json.path("words"), JsonNode::stringValue),
                          Json.list(json.path("work"), each -> SchedulerJson.work(each, ledger))))),
          new Codec<>(
              Applied.class,
              "workload/",
              (record, json) -> json.set("workload", tagged(record.workload())),
              (name, json, ledger) -> new Applied(workload(json.required("workload"), ledger))),
          new Codec<>(Counters.class, "counters/", RecordJson::write, RecordJson::counters),
          new Codec<>(MemberRecord.class, "member/", RecordJson::write, RecordJson::member),
          new Codec<>(
              CronRun.class,
              "run/",
              (record, json) -> json.set("job", tagged(record.job())),
              (name, json, ledger) ->
                  new CronRun(name, WorkloadJson.job(Json.tagged(json, "job", "job"), ledger))),
          new Codec<>(
              TaskOutcome.class,
              "outcome/",
              (record, json) ->
                  json.put("task", record.task())
                      .put("number", record.number())
                      .put("success", record.success() ? 1 : 0),
              (name, json, ledger) ->
                  new TaskOutcome(
                      name,
                      Json.text(json, "task"),
                      Json.number(json, "number", 0),
                      Json.flag(json, "success"))),
          new Codec<>(
              Booting.class,
              "booting/",
              (record, json) -> json.put("type", record.type()),
              (name, json, ledger) -> new Booting(name, Json.text(json, "type"))),
          new Codec<>(
              Releasing.class,
              "releasing/",
              (record, json) -> json.put("why", record.why()),
              (name, json, ledger) -> new Releasing(name, Json.text(json, "why"))),
          new Codec<>(
              Retiring.class,
              "retiring/",
              (record, json) -> json.put("since", record.since()),
              (name, json, ledger) -> new Retiring(name, Json.number(json, "since", 0))));

  private static final Map<Class<?>, Codec<?>> BY_TYPE = Maps.uniqueIndex(CODECS, Codec::type);

  private RecordJson() {}

  /** The key that a record is stored under. */
  static String key(DirtyRecords.Key key) {
    return requireNonNull(BY_TYPE.get(key.type())).prefix + key.name();
  }

  static ObjectNode write(String key, StateRecord record) {
    ObjectNode json = Json.object().put("key", key);
    requireNonNull(BY_TYPE.get(record.getClass())).write(record, json.putObject("fields"));
    return json;
  }

  static StateRecord read(JsonNode json, LedgerJson ledger) {
    String key = Json.text(json, "key");
    for (Codec<?> codec : CODECS) {
      if (key.startsWith(codec.prefix)) {
        return codec.reader.read(
            key.substring(codec.prefix.length()), json.required("fields"), ledger);
      }
    }
    throw new IllegalArgumentException("this kind is unknown");
  }

  private static JsonNode tagged(Workload workload) {
    if (workload instanceof Service service) {
      return Json.object().set("service", WorkloadJson.write(service));
    }
    if (workload instanceof BatchJob job) {
      return Json.object().set("job", WorkloadJson.write(job));
    }
    return workload instanceof CronJob cron
        ? Json.object().set("cron", WorkloadJson.write(cron))
        : Json.object().set("adaptive", WorkloadJson.write((AdaptiveApplication) workload));
  }

  private static Workload workload(JsonNode json, LedgerJson ledger) {
    if (json.has("service")) {
      return WorkloadJson.service(json.get("service"), ledger);
    }
    if (json.has("job")) {
      return WorkloadJson.job(json.get("job"), ledger);
    }
    return json.has("cron")
        ? WorkloadJson.cron(json.get("cron"), ledger)
        : WorkloadJson.adaptive(json.required("adaptive"), ledger);
  }

  private static void write(WatchedMachine record, ObjectNode json) {
    Json.tag(json, "described", "machine", LedgerJson.write(record.described()))
        .put("tellsEpochs", record.tellsEpochs() ? 1 : 0);
    if (!record.seen().equals(record.described())) {
      Json.tag(json, "seen", "machine", LedgerJson.write(record.seen()));
    }
    Json.putList(json, "setByHost", record.setByHost(), Json.NODES::stringNode);
  }

  private static WatchedMachine watched(String name, JsonNode json, LedgerJson ledger) {
    Machine described = LedgerJson.machine(Json.tagged(json, "described", "machine"));
    return new WatchedMachine(
        described,
        json.has("seen") ? LedgerJson.machine(Json.tagged(json, "seen", "machine")) : described,
        Json.list(json.path("setByHost"), JsonNode::stringValue),
        Json.flag(json, "tellsEpochs"));
  }

  private static void write(Counters record, ObjectNode json) {
    json.put("numbered", record.numbered())
        .put("succeeded", record.succeeded())
        .put("failed", record.failed())
        .put("cancelled", record.cancelled())
        .put("position", record.position());
  }

  private static Counters counters(String name, JsonNode json, LedgerJson ledger) {
    return new Counters(
        name,
        Json.number(json, "numbered", 0),
        Json.number(json, "succeeded", 0),
        Json.number(json, "failed", 0),
        Json.number(json, "cancelled", 0),
        Json.number(json, "position", 0));
  }

  private static void write(MemberRecord record, ObjectNode json) {
    Json.tag(json, "work", "work", SchedulerJson.write(record.work()))
        .put("task", record.task())
        .put("number", record.number());
    Json.putFlag(json, "down", record.down());
    Json.putUnless(json, "failures", record.failures(), 0);
    Optional.ofNullable(record.replaces()).ifPresent(name -> json.put("replaces", name));
    Json.putFlag(json, "outdated", record.outdated());
  }

  private static MemberRecord member(String name, JsonNode json, LedgerJson ledger) {
    return new MemberRecord(
        SchedulerJson.work(Json.tagged(json, "work", "work"), ledger),
        Json.text(json, "task"),
        Json.number(json, "number", 0),
        Json.flag(json, "down"),
        Json.count(json, "failures", 0),
        Json.optional(json, "replaces").map(JsonNode::stringValue).orElse(null),
        Json.flag(json, "outdated"));
  }
}
