package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofMinutes;

import com.google.common.base.Ascii;
import dev.stowage.kubernetes.internal.control.Reply;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How the scheduler is doing. Thread-safe. */
final class Metrics {
  /** A loop that has not come round for so long is stuck, most likely in a policy. */
  private static final Duration STUCK = ofMinutes(2);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final MultiGauge waiting =
      MultiGauge.builder("stowage.pods.waiting")
          .description("Pods that wait, by code")
          .register(registry);
  private volatile boolean leading;
  private volatile boolean inSight;
  private volatile long lastBeat = System.nanoTime();

  Metrics() {
    Gauge.builder("stowage.leader", () -> leading ? 1 : 0)
        .description("Whether this one leads")
        .register(registry);
    Gauge.builder("stowage.watching", () -> inSight ? 1 : 0)
        .description("Whether its view is up to date")
        .register(registry);
  }

  void requested(String call, Reply.Kind outcome, long nanos) {
    Timer timer =
        Timer.builder("stowage.requests")
            .description("Requests to the API server")
            .tags("call", call, "outcome", Ascii.toLowerCase(outcome.name()))
            .register(registry);
    timer.record(nanos, TimeUnit.NANOSECONDS);
  }

  void noted(String reason) {
    Counter.builder("stowage.events")
        .description("Events, by reason")
        .tag("reason", reason)
        .register(registry)
        .increment();
  }

  void setWaiting(Map<String, Integer> byCode) {
    List<MultiGauge.Row<?>> rows = new ArrayList<>();
    byCode.forEach((code, count) -> rows.add(MultiGauge.Row.of(Tags.of("code", code), count)));
    waiting.register(rows, true);
  }

  void setLeading(boolean now) {
    leading = now;
  }

  void setInSight(boolean now) {
    inSight = now;
  }

  void beat() {
    lastBeat = System.nanoTime();
  }

  boolean isAlive() {
    return System.nanoTime() - lastBeat < STUCK.toNanos();
  }

  boolean isLeading() {
    return leading;
  }

  boolean isInSight() {
    return inSight;
  }

  String scrape() {
    return registry.scrape();
  }
}
