package dev.stowage.store.internal;

import static dev.stowage.store.internal.Json.NODES;
import static java.util.Objects.requireNonNull;

import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Service;
import java.time.ZoneId;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Workloads as JSON. */
final class WorkloadJson {
  private WorkloadJson() {}

  static ObjectNode write(Service service) {
    ObjectNode json =
        Json.object()
            .put("replicas", service.replicas())
            .put("budget", service.disruptionBudget())
            .put("surge", service.surge());
    service
        .targetLoad()
        .ifPresent(
            load ->
                json.put("targetLoad", load)
                    .put("min", service.minReplicas())
                    .put("max", service.maxReplicas()));
    return json.set("template", SchedulerJson.write(service.template()));
  }

  static Service service(JsonNode json, LedgerJson ledger) {
    Service.Builder service =
        Service.builder(SchedulerJson.work(json.required("template"), ledger))
            .replicas(Json.count(json, "replicas", -1))
            .disruptionBudget(Json.count(json, "budget", -1))
            .surge(Json.count(json, "surge", -1));
    Json.optional(json, "targetLoad")
        .ifPresent(
            load ->
                service.scaleOnLoad(
                    Json.count(json, "min", -1), Json.count(json, "max", -1), load.doubleValue()));
    return service.build();
  }

  static ObjectNode write(BatchJob job) {
    ObjectNode json =
        Json.object()
            .put("name", job.name())
            .put("retries", job.retries())
            .put("parallelism", job.parallelism());
    Json.putList(
        json,
        "tasks",
        job.tasks(),
        task -> {
          ObjectNode each = SchedulerJson.write(task);
          Json.putList(
              each, "after", requireNonNull(job.after().get(task.name())), NODES::stringNode);
          return each;
        });
    return json;
  }

  static BatchJob job(JsonNode json, LedgerJson ledger) {
    BatchJob.Builder job =
        BatchJob.builder(Json.text(json, "name"))
            .retries(Json.count(json, "retries", -1))
            .parallelism(Json.count(json, "parallelism", -1));
    json.path("tasks")
        .forEach(
            task ->
                job.task(
                    SchedulerJson.work(task, ledger),
                    Json.list(task.path("after"), JsonNode::stringValue)));
    return job.build();
  }

  static ObjectNode write(CronJob cron) {
    return write(cron.job())
        .put("schedule", cron.schedule())
        .put("zone", cron.zone().getId())
        .put("overlap", cron.overlap().name());
  }

  static CronJob cron(JsonNode json, LedgerJson ledger) {
    return CronJob.of(
        job(json, ledger),
        Json.text(json, "schedule"),
        ZoneId.of(Json.text(json, "zone")),
        CronJob.Overlap.valueOf(Json.text(json, "overlap")));
  }

  static ObjectNode write(AdaptiveApplication application) {
    ObjectNode json =
        Json.object()
            .put("cpuPerTask", application.cpuPerTask().toString())
            .put("target", application.target().toString())
            .put("memoryPerTask", application.memoryPerTask())
            .put("maxMilliCpu", application.maxMilliCpu())
            .put("headroom", application.headroom())
            .put("aim", application.aim().name());
    json.set("pallet", SchedulerJson.write(application.pallet()))
        .set("execution", LedgerJson.write(application.execution()));
    application.machine().ifPresent(id -> json.put("machine", id));
    Json.putMap(json, "layers", application.layers(), NODES::numberNode);
    ObjectNode prices = json.putObject("prices");
    Stream.of(AdaptiveApplication.Cost.values())
        .forEach(cost -> prices.put(cost.name(), application.price(cost)));
    return json;
  }

  static AdaptiveApplication adaptive(JsonNode json, LedgerJson ledger) {
    AdaptiveApplication.Builder application =
        AdaptiveApplication.builder(
                SchedulerJson.work(json.required("pallet"), ledger),
                ledger.request(json.required("execution")),
                Json.time(json, "cpuPerTask"),
                Json.time(json, "target"))
            .memoryPerTask(Json.number(json, "memoryPerTask", -1))
            .maxMilliCpu(Json.number(json, "maxMilliCpu", -1))
            .headroom(Json.count(json, "headroom", -1))
            .aim(AdaptiveApplication.Aim.valueOf(Json.text(json, "aim")));
    Json.optional(json, "machine").ifPresent(id -> application.machine(id.stringValue()));
    json.path("layers").forEachEntry((layer, size) -> application.layer(layer, size.longValue()));
    json.path("prices")
        .forEachEntry(
            (cost, price) ->
                application.price(AdaptiveApplication.Cost.valueOf(cost), price.doubleValue()));
    return application.build();
  }
}
