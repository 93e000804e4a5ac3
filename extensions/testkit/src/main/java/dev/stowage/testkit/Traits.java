package dev.stowage.testkit;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import dev.stowage.testkit.Sketch.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * What generated machines and requests may have beyond CPU and memory. Each inner list is a choice.
 */
final class Traits {
  private static final Selector WEB = Selector.is("app", "web");
  private static final String WEB_CODE = "Selector.is(\"app\", \"web\")";

  static final List<List<Trait<Machine.Builder>>> OF_MACHINES =
      List.of(
          each(
              List.of("a", "b", "c"),
              "label(\"zone\", \"%s\")",
              (machine, zone) -> machine.label("zone", zone)),
          each(List.of(1, 2, 8), "gpus(%s, \"T4\")", (machine, count) -> machine.gpus(count, "T4")),
          each(List.of(4), "gpus(%s, \"A10\")", (machine, count) -> machine.gpus(count, "A10")),
          each(
              List.of("web:1", "db:1"),
              "image(\"%s\", 500_000_000)",
              (machine, image) -> machine.image(image, 500_000_000)),
          each(List.of(2, 5), "maxContainers(%s)", Machine.Builder::maxContainers),
          each(List.of(true, false, false), "cordoned(%s)", Machine.Builder::cordoned),
          each(
              List.of(Taint.Effect.NO_SCHEDULE, Taint.Effect.PREFER_NO_SCHEDULE),
              "taint(new Taint(\"team\", \"ml\", Taint.Effect.%s))",
              (machine, effect) -> machine.taint(new Taint("team", "ml", effect))));

  static final List<List<Trait<Request.Builder>>> OF_REQUESTS =
      List.of(
          each(
              List.of("web", "web", "db"),
              "label(\"app\", \"%s\")",
              (request, app) -> request.label("app", app)),
          each(List.of("web:1", "db:1"), "image(\"%s\")", Request.Builder::image),
          each(
              List.of("80", "53/udp"),
              "port(HostPort.parse(\"%s\"))",
              (request, port) -> request.port(HostPort.parse(port))),
          join(
              each(
                  List.of(1, 2),
                  "gpus(GpuRequest.whole(%s))",
                  (request, count) -> request.gpus(GpuRequest.whole(count))),
              each(
                  List.of(250, 500, 750),
                  "gpus(GpuRequest.share(%s))",
                  (request, milli) -> request.gpus(GpuRequest.share(milli))),
              each(
                  List.of("T4"),
                  "gpus(GpuRequest.whole(1).ofModels(List.of(\"%s\")))",
                  (request, model) -> request.gpus(GpuRequest.whole(1).ofModels(List.of(model))))),
          join(
              each(
                  List.of("a"),
                  "require(Selector.is(\"zone\", \"%s\").negate())",
                  (request, zone) -> request.require(Selector.is("zone", zone).negate())),
              each(
                  List.of("a", "b"),
                  "prefer(Selector.is(\"zone\", \"%s\"), 10)",
                  (request, zone) -> request.prefer(Selector.is("zone", zone), 10))),
          each(
              List.of("team"),
              "tolerate(Toleration.of(\"%s\"))",
              (request, key) -> request.tolerate(Toleration.of(key))),
          join(
              byKey(
                  "affinity(Affinity.with(" + WEB_CODE + ", \"%s\"))",
                  (request, key) -> request.affinity(Affinity.with(WEB, key))),
              byKey(
                  "affinity(Affinity.apartFrom(" + WEB_CODE + ", \"%s\"))",
                  (request, key) -> request.affinity(Affinity.apartFrom(WEB, key))),
              byKey(
                  "affinity(Affinity.with(" + WEB_CODE + ", \"%s\").preferred(5))",
                  (request, key) -> request.affinity(Affinity.with(WEB, key).preferred(5))),
              byKey(
                  "spread(Spread.over(\"%s\", " + WEB_CODE + ", 1))",
                  (request, key) -> request.spread(Spread.over(key, WEB, 1))),
              byKey(
                  "spread(Spread.over(\"%s\", " + WEB_CODE + ", 1).preferred())",
                  (request, key) -> request.spread(Spread.over(key, WEB, 1).preferred()))));

  private Traits() {}

  private static <B, V> List<Trait<B>> each(List<V> values, String code, BiConsumer<B, V> apply) {
    return values.stream()
        .map(
            value ->
                new Trait<B>(
                    code.replace("%s", value.toString()), builder -> apply.accept(builder, value)))
        .toList();
  }

  private static List<Trait<Request.Builder>> byKey(
      String code, BiConsumer<Request.Builder, String> apply) {
    return each(List.of("zone", MachineView.ID_KEY), code, apply);
  }

  @SafeVarargs
  private static <T> List<T> join(List<T>... lists) {
    List<T> joined = new ArrayList<>();
    for (List<T> list : lists) {
      joined.addAll(list);
    }
    return joined;
  }
}
