package dev.stowage.store.internal;

import static dev.stowage.store.internal.Json.NODES;

import dev.stowage.core.Machine;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.shared.Memo;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Service;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Memos as JSON. A value that is not a number, a text or a list is an object whose one key says
 * what it is.
 */
final class MemoJson {
  private record Tag<T>(
      String name,
      Class<T> type,
      Function<T, JsonNode> writer,
      BiFunction<JsonNode, LedgerJson, T> reader) {
    JsonNode write(Object value) {
      return Json.object().set(name, writer.apply(type.cast(value)));
    }
  }

  private static final List<Tag<?>> TAGS =
      List.of(
          new Tag<>("work", Work.class, SchedulerJson::write, SchedulerJson::work),
          new Tag<>(
              "machine",
              Machine.class,
              LedgerJson::write,
              (json, ledger) -> LedgerJson.machine(json)),
          new Tag<>(
              "application",
              Application.class,
              SchedulerJson::write,
              (json, ledger) -> SchedulerJson.application(json)),
          new Tag<>(
              "queue",
              QueueSpec.class,
              SchedulerJson::write,
              (json, ledger) -> SchedulerJson.queue(json)),
          new Tag<>("service", Service.class, WorkloadJson::write, WorkloadJson::service),
          new Tag<>("job", BatchJob.class, WorkloadJson::write, WorkloadJson::job),
          new Tag<>("cron", CronJob.class, WorkloadJson::write, WorkloadJson::cron),
          new Tag<>(
              "adaptive", AdaptiveApplication.class, WorkloadJson::write, WorkloadJson::adaptive));

  private MemoJson() {}

  static ObjectNode write(Memo memo) {
    ObjectNode json = Json.object().put("key", memo.key());
    Json.putMap(json, "fields", memo.fields(), MemoJson::writeValue);
    return json;
  }

  private static JsonNode writeValue(Object value) {
    if (value instanceof Long number) {
      return NODES.numberNode(number);
    }
    if (value instanceof String text) {
      return NODES.stringNode(text);
    }
    if (value instanceof List<?> list) {
      return Json.array(list, MemoJson::writeValue);
    }
    return TAGS.stream()
        .filter(tag -> tag.type.isInstance(value))
        .findFirst()
        .orElseThrow()
        .write(value);
  }

  static Memo read(JsonNode json, LedgerJson ledger) {
    Map<String, Object> fields = new LinkedHashMap<>();
    json.required("fields")
        .forEachEntry((name, value) -> fields.put(name, readValue(value, ledger)));
    return Memo.of(Json.text(json, "key"), fields);
  }

  private static Object readValue(JsonNode json, LedgerJson ledger) {
    if (json.isNumber()) {
      return json.longValue();
    }
    if (json.isString()) {
      return json.stringValue();
    }
    if (json.isArray()) {
      return Json.list(json, item -> readValue(item, ledger));
    }
    Tag<?> tag = TAGS.stream().filter(each -> json.has(each.name)).findFirst().orElseThrow();
    return tag.reader.apply(json.get(tag.name), ledger);
  }
}
