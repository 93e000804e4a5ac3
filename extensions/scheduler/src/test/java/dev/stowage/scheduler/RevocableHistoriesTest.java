package dev.stowage.scheduler;

import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Measurements;
import dev.stowage.core.Plan;
import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two schedulers get the same firm work and the same troubles, but only one has revocable work. */
class RevocableHistoriesTest {
  private static final int SEEDS = 4 * Integer.getInteger("stowage.scale", 1);

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  private static final class History {
    /** Decides all but the revocable work. */
    final Random random;

    final RandomWorld world;
    final RandomWorld lentWorld;
    final Host host;
    final boolean mayBeMadeFirm;
    final Map<String, Long> silentUntil = new HashMap<>();
    final Map<String, Work> submitted = new TreeMap<>();

    History(int seed, boolean withRevocable) {
      random = new Random(seed * 7919L);
      world = new RandomWorld(random, seed % 3 == 2);
      lentWorld = new RandomWorld(new Random(seed * 104_729L));
      mayBeMadeFirm = seed % 2 == 1;
      String policy = List.of("binpack", "most-free-cpu", "kubernetes").get(random.nextInt(3));
      host =
          new Host(
              options ->
                  options
                      .queues(queues())
                      .policy(policy)
                      .gracePeriod(ofSeconds(15))
                      .enforceLimits(true),
              Cluster.builder()
                  .machines(world.machines)
                  .warmUp(ofSeconds(20))
                  .estimator("recent-peak", Map.of("hours", "0.02"))
                  .build());
      RandomWorld.APPLICATIONS.forEach(
          each -> assertThat(host.scheduler.register(each, event -> {})).isEmpty());
      for (int step = 1; step <= 80; step++) {
        if (withRevocable) {
          submitRevocable();
        }
        disturb(step);
        host.scheduler.schedule();
        host.passTo(host.millis() / 1000.0);
        if (withRevocable && step % 4 == 0) {
          check();
        }
        host.passTo(step * 10 - 0.001);
        host.jumpTo(step * 10_000L);
      }
    }

    List<QueueSpec> queues() {
      return Stream.concat(
              world.queues().stream(),
              Stream.of(QueueSpec.builder("spare").ceiling(Quota.percent(70)).build()))
          .toList();
    }

    void submitRevocable() {
      List<Work> job = new ArrayList<>();
      for (Work like : lentWorld.job()) {
        Work.Builder work =
            Work.builder(
                    like.request().named("r" + like.name()).toBuilder().revocable(true).build())
                .queue(mayBeMadeFirm ? like.queue().orElseThrow() : "spare")
                .priority(like.priority());
        like.gang().ifPresent(gang -> work.gang("r" + gang, like.gangSize()));
        like.timeLimit().ifPresent(work::timeLimit);
        job.add(work.build());
      }
      assertThat(host.scheduler.submit(job)).isEmpty();
      job.forEach(each -> submitted.put(each.name(), each));
    }

    void disturb(int step) {
      if (random.nextInt(3) == 0) {
        var unused = host.scheduler.submit(world.job());
      }
      String name = "j" + random.nextInt(1 + step / 3) + "-0";
      Machine machine = world.machines.get(random.nextInt(world.machines.size()));
      switch (random.nextInt(20)) {
        case 0, 1, 2, 3 -> host.scheduler.cancel(name);
        case 4, 5 -> host.scheduler.cancel("r" + name);
        case 6 -> silentUntil.put(machine.id(), host.millis() + 1000L * random.nextInt(600));
        case 7 ->
            host.cluster.updateMachine(
                machine.toBuilder()
                    .resources(Resources.ofUnits(2 + random.nextInt(10), 8 + random.nextInt(9)))
                    .build());
        case 8 -> host.scheduler.reconfigure(queues());
        case 9 ->
            host.cluster.commit(
                Plan.builder().dropMachine(machine.id()).addMachine(machine).build());
        default -> {}
      }
      for (MachineStatus each : host.cluster.snapshot().machines()) {
        int tenths = random.nextInt(12) == 0 ? 10 : random.nextInt(3);
        Measurements.Builder report =
            Measurements.builder(each.id(), Instant.ofEpochMilli(host.millis()))
                .use(Resources.NONE);
        for (Container firm : each.containers()) {
          Resources asked = firm.request().resources();
          if (firm.state() == ContainerState.RUNNING) {
            report.container(
                firm.name(),
                Resources.of(asked.milliCpu() * tenths / 10, asked.memoryBytes() * tenths / 10));
          }
        }
        if (silentUntil.getOrDefault(each.id(), 0L) <= host.millis()) {
          host.cluster.report(report.build());
        }
      }
    }

    void check() {
      Resources lent = Resources.NONE;
      for (MachineStatus machine : host.cluster.snapshot().machines()) {
        Resources own =
            machine.revocable().stream()
                .map(each -> each.request().resources())
                .reduce(Resources.NONE, Resources::plus);
        if (own.memoryBytes() > 0) {
          assertThat(own.plus(machine.firmUse()).memoryBytes())
              .isLessThanOrEqualTo(machine.capacity().memoryBytes());
        }
        lent = lent.plus(own);
      }
      List<QueueFigures> queues = host.scheduler.figures().queues();
      assertThat(queues.get(0).revocable().use()).isEqualTo(lent);
      for (QueueFigures queue : queues) {
        Resources both = queue.use().plus(queue.revocable().use());
        for (String resource : queue.revocable().use().names()) {
          if (queue.ceiling().get(resource) < queues.get(0).ceiling().get(resource)) {
            assertThat(both.get(resource))
                .as("%s in %s", resource, queue.path())
                .isLessThanOrEqualTo(queue.ceiling().get(resource));
          }
        }
      }
      submitted.values().removeIf(work -> host.scheduler.status(work.name()).isEmpty());
      submitted.values().stream()
          .filter(work -> work.gang().isEmpty())
          .forEach(this::checkDoesNotWaitInVain);
    }

    void checkDoesNotWaitInVain(Work work) {
      WorkStatus status = host.status(work.name());
      if (status
          .waitCode()
          .filter(code -> !code.equals("ceiling") && !code.equals("max-running"))
          .isPresent()) {
        assertThat(host.cluster.explain(work.request(), "binpack").chosen())
            .as("%s, which waits for %s", work, status.waitCode())
            .isEmpty();
      }
    }

    /** Until the instant in which work is first made firm. */
    List<String> firmEventsBefore(Instant end) {
      return host.events.stream()
          .filter(event -> event.subject().startsWith("j") && event.time().isBefore(end))
          .map(event -> event.time() + " " + event + event.container().map(Container::devices))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void firmWorkFaresAsItWouldAloneAndLentRoomIsUsed(int seed) {
    History both = new History(seed, true);
    Instant end =
        both.host.events.stream()
            .filter(event -> event.kind() == Event.Kind.MADE_FIRM)
            .map(Event::time)
            .findFirst()
            .orElse(Instant.MAX);

    assertThat(both.firmEventsBefore(end))
        .isEqualTo(new History(seed, false).firmEventsBefore(end));
  }

  @Test
  @Tag("slow")
  void theHistoriesRevokeForEveryReasonAndMakeWorkFirm() {
    String all =
        IntStream.range(0, 8)
            .mapToObj(seed -> new History(seed, true).host.events.toString())
            .collect(joining());

    assertThat(all)
        .contains(
            "MADE_FIRM", "revoked for j", "short of memory", "is at its limit", "TIMED_OUT r");
  }
}
