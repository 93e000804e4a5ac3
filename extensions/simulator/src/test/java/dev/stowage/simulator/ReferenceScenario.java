package dev.stowage.simulator;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Forty teams with batch jobs, interactive queries and services, on 5,000 machines in 125 racks.
 */
final class ReferenceScenario {
  static final int TEAMS = 40;
  static final Duration LENGTH = ofMinutes(30);
  static final Duration RACK_FAILS = ofMinutes(15);

  /** Team 0 lends its 5% of the cluster until it comes back with more work than that. */
  static final Duration TEAM_RETURNS = ofMinutes(5);

  static final double RETURNING_PERCENT = 5;

  private static final int MACHINES = 5000;
  private static final int RACK = 40;
  private static final double BATCH_PERCENT = 75;

  private final Random random = new Random(1);
  private final List<TimedWork> work = new ArrayList<>();

  static List<Machine> machines() {
    return IntStream.range(0, MACHINES)
        .mapToObj(
            i ->
                Machine.builder("m" + i, Resources.ofUnits(i % 5 == 0 ? 96 : 64, 256 * 1024))
                    .label("rack", "r" + i / RACK)
                    .build())
        .toList();
  }

  static void loseRack(Cluster cluster) {
    IntStream.range(0, RACK).forEach(i -> cluster.dropMachine("m" + (7 * RACK + i)).orThrow());
  }

  static List<QueueSpec> queues() {
    QueueSpec.Builder services =
        QueueSpec.builder("services").guarantee(Quota.percent(15)).preemptible(false);
    QueueSpec.Builder interactive =
        QueueSpec.builder("interactive")
            .guarantee(Quota.percent(10))
            .maxContainer(Resources.ofUnits(2, 8192));
    QueueSpec.Builder batch = QueueSpec.builder("batch").guarantee(Quota.percent(BATCH_PERCENT));
    double returning = 100 * RETURNING_PERCENT / BATCH_PERCENT;
    for (int team = 0; team < TEAMS; team++) {
      services.child(QueueSpec.builder("t" + team).build());
      interactive.child(QueueSpec.builder("t" + team).build());
      batch.child(
          QueueSpec.builder("t" + team)
              .guarantee(Quota.percent(team == 0 ? returning : (100 - returning) / (TEAMS - 1)))
              .build());
    }
    return List.of(services.build(), interactive.build(), batch.build());
  }

  List<TimedWork> work() {
    for (int i = 0; i < 25_000; i++) {
      add("services.t" + i % TEAMS, 1 + random.nextInt(3), 0, Duration.ofDays(90).toSeconds());
    }
    // As if the cluster had long been running: jobs of up to three hours, part done.
    for (int i = 0; i < 245_000; i++) {
      addBatch(1 + random.nextInt(TEAMS - 1), 0, 1 + random.nextInt(3 * 3600));
    }
    for (int i = 0; i < 20_000; i++) {
      addBatch(0, TEAM_RETURNS.toMillis(), 3600 + random.nextInt(2 * 3600));
    }
    for (long millis = 100; millis < LENGTH.toMillis(); millis += 100) {
      for (int i = random.nextInt(5); i > 0; i--) {
        addBatch(1 + random.nextInt(TEAMS - 1), millis, 3600 + random.nextInt(2 * 3600));
      }
      for (int i = random.nextInt(5); i > 0; i--) {
        add("interactive.t" + random.nextInt(TEAMS), 1, millis, 2 + random.nextInt(20));
      }
    }
    return work;
  }

  private void addBatch(int team, long submitMillis, long seconds) {
    int draw = random.nextInt(100);
    add("batch.t" + team, draw < 80 ? 1 : draw < 95 ? 2 : draw < 99 ? 4 : 8, submitMillis, seconds);
  }

  private void add(String queue, int cpus, long submitMillis, long seconds) {
    Resources size = Resources.ofUnits(cpus, cpus * 1024L * (1 + random.nextInt(4)));
    Work each = Work.builder(Request.of(queue + "/" + work.size(), size)).queue(queue).build();
    work.add(
        TimedWork.of(
            each,
            Duration.ofMillis(submitMillis),
            ofSeconds(seconds).plusMillis(100L * random.nextInt(10))));
  }
}
