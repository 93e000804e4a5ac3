package dev.stowage.formats;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.AdaptiveApplication;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.CronJob;
import dev.stowage.workloads.Group;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The workloads of a scenario file. */
final class YamlWorkloads {
  private static final int MOST_TASKS = 1_000_000;
  private static final List<String> CONTAINER =
      List.of("cpu", "memory_mb", "gpu", "image", "selector");
  private static final List<String> COMMON =
      List.of("name", "at", "queue", "priority", "policy", "starts_in", "uses", "failures");
  private static final List<String> TEMPLATE =
      keys(COMMON, CONTAINER, List.of("containers", "preemptible"));

  /** One of the file's lists, with the keys of its items. */
  record Kind(String key, List<String> keys, Function<YamlFields, Workload> reader) {}

  static final List<Kind> KINDS =
      List.of(
          new Kind(
              "services",
              keys(
                  TEMPLATE,
                  List.of(
                      "replicas",
                      "scale",
                      "budget",
                      "surge",
                      "spread_over",
                      "min_domains",
                      "load")),
              YamlWorkloads::service),
          new Kind(
              "jobs",
              keys(
                  TEMPLATE,
                  List.of(
                      "tasks",
                      "runs_for",
                      "retries",
                      "parallelism",
                      "schedule",
                      "zone",
                      "overlap")),
              YamlWorkloads::job),
          new Kind(
              "applications",
              keys(
                  COMMON,
                  List.of(
                      "pallet",
                      "machine",
                      "execution",
                      "task",
                      "target",
                      "max_cpu",
                      "headroom",
                      "layers_mb",
                      "aim",
                      "prices",
                      "load")),
              YamlWorkloads::application));

  private YamlWorkloads() {}

  @SafeVarargs
  private static List<String> keys(List<String>... lists) {
    List<String> all = new ArrayList<>();
    for (List<String> list : lists) {
      all.addAll(list);
    }
    return List.copyOf(all);
  }

  private static Request container(String name, YamlFields fields) {
    Request.Builder request =
        Request.builder(name, Resources.of(fields.milliCpu("cpu"), fields.bytes("memory_mb")));
    fields.ifPresent("image", key -> request.image(fields.text(key)));
    fields.ifPresent(
        "selector",
        key ->
            fields
                .texts(key)
                .forEach((label, value) -> request.require(Selector.is(label, value))));
    fields.ifPresent(
        "gpu",
        key -> {
          long milli = fields.scaled(key, GpuRequest.WHOLE);
          request.gpus(
              milli > 0 && milli < GpuRequest.WHOLE
                  ? GpuRequest.share((int) milli)
                  : GpuRequest.whole(fields.whole(key)));
        });
    return request.build();
  }

  private static Request containerOrGroup(YamlFields fields) {
    String name = fields.text("name");
    if (!fields.has("containers")) {
      return container(name, fields);
    }
    if (CONTAINER.stream().anyMatch(fields::has)) {
      throw fields.error(
          "with containers, give " + String.join(", ", CONTAINER) + " for each of them");
    }
    return Group.of(
        name,
        fields.children("containers", CONTAINER).stream()
            .map(each -> container(name, each))
            .toList());
  }

  private static Work work(Request request, YamlFields fields) {
    Work.Builder work = Work.builder(request);
    fields.ifPresent("queue", key -> work.queue(fields.text(key)));
    fields.ifPresent("priority", key -> work.priority(fields.whole(key)));
    fields.ifPresent("policy", key -> work.policy(fields.text(key)));
    fields.ifPresent("preemptible", key -> work.preemptible(fields.truth(key)));
    return work.build();
  }

  private static Workload service(YamlFields fields) {
    Request.Builder request = containerOrGroup(fields).toBuilder();
    String name = fields.text("name");
    fields.ifPresent(
        "spread_over",
        key ->
            request
                .label("service", name)
                .spread(
                    Spread.over(fields.text(key), Selector.is("service", name), 1)
                        .withMinDomains(
                            fields.has("min_domains") ? fields.whole("min_domains") : 1)));
    Service.Builder service = Service.builder(work(request.build(), fields));
    fields.ifPresent("replicas", key -> service.replicas(fields.whole(key)));
    fields.ifPresent("budget", key -> service.disruptionBudget(fields.whole(key)));
    fields.ifPresent("surge", key -> service.surge(fields.whole(key)));
    fields.ifPresent(
        "scale",
        key -> {
          YamlFields scale = fields.child(key, List.of("min", "max", "target"));
          service.scaleOnLoad(scale.whole("min"), scale.whole("max"), scale.number("target"));
        });
    return service.build();
  }

  private static Workload job(YamlFields fields) {
    int tasks = fields.has("tasks") ? fields.whole("tasks") : 1;
    if (tasks < 1 || tasks > MOST_TASKS) {
      throw fields.error("tasks must be from 1 to a million");
    }
    BatchJob.Builder job =
        BatchJob.builder(fields.text("name"))
            .tasks(work(containerOrGroup(fields).named("task"), fields).copies(tasks));
    fields.ifPresent("retries", key -> job.retries(fields.whole(key)));
    fields.ifPresent("parallelism", key -> job.parallelism(fields.whole(key)));
    if (!fields.has("schedule") && !fields.has("zone") && !fields.has("overlap")) {
      return job.build();
    }
    return CronJob.of(
        job.build(),
        fields.text("schedule"),
        fields.has("zone") ? zone(fields.text("zone")) : ZoneOffset.UTC,
        fields.has("overlap")
            ? fields.choice("overlap", CronJob.Overlap.class)
            : CronJob.Overlap.SKIP);
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "there is no time zone " + name + "; write one such as Europe/Paris", e);
    }
  }

  private static Workload application(YamlFields fields) {
    String name = fields.text("name");
    YamlFields task = fields.child("task", List.of("cpu_time", "memory_mb"));
    AdaptiveApplication.Builder application =
        AdaptiveApplication.builder(
            work(container(name, fields.child("pallet", CONTAINER)), fields),
            container(name, fields.child("execution", CONTAINER)),
            task.time("cpu_time"),
            fields.time("target"));
    task.ifPresent("memory_mb", key -> application.memoryPerTask(task.bytes(key)));
    fields.ifPresent("machine", key -> application.machine(fields.text(key)));
    fields.ifPresent("max_cpu", key -> application.maxMilliCpu(fields.milliCpu(key)));
    fields.ifPresent(
        "headroom",
        key -> application.headroom((int) Math.round(Math.min(1e6, fields.number(key)))));
    fields.ifPresent("layers_mb", key -> fields.sizes(key).forEach(application::layer));
    fields.ifPresent(
        "aim", key -> application.aim(fields.choice(key, AdaptiveApplication.Aim.class)));
    fields.ifPresent(
        "prices",
        key -> {
          YamlFields prices = fields.child(key, List.of("wake", "image", "distance", "container"));
          for (AdaptiveApplication.Cost cost : AdaptiveApplication.Cost.values()) {
            prices.ifPresent(
                cost.name().toLowerCase(Locale.ROOT),
                each -> application.price(cost, prices.number(each)));
          }
        });
    return application.build();
  }
}
