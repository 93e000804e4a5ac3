package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.FINISHED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Machine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomHistoriesTest {
  private static final int SEEDS = 6 * Integer.getInteger("stowage.scale", 1);
  private static final int BEAT = 5;

  static IntStream seeds() {
    // In 118 one claim needs a victim for a ceiling, and another waits behind the same victim.
    // In 32 three jobs could retract each other in turn. In 166 a victim is owed only beside a
    // start that is retracted.
    return IntStream.concat(
        IntStream.range(0, SEEDS).map(RandomWorld::someWithLimits),
        IntStream.of(118, RandomWorld.someWithLimits(32), 166));
  }

  private static final class History {
    final Random random;
    final RandomWorld world;
    final Host host;
    final Invariants invariants;
    final List<Agent> agents;
    final Map<String, Work> work = new LinkedHashMap<>();
    final Map<String, Long> durations = new HashMap<>();

    History(int seed) {
      random = new Random(seed * 7919L);
      world = new RandomWorld(random, seed >= RandomWorld.WITH_LIMITS);
      Duration grace = ofSeconds(15L * random.nextInt(3));
      double rate = random.nextBoolean() ? 10 : 200;
      String policy = List.of("binpack", "most-free-cpu", "kubernetes").get(random.nextInt(3));
      host =
          new Host(
              options ->
                  options
                      .queues(world.queues())
                      .policy(policy)
                      .gracePeriod(grace)
                      .preemptionRate(rate)
                      .startTimeout(ofSeconds(16))
                      .machineTimeout(ofSeconds(32)),
              world.machines.toArray(Machine[]::new));
      RandomWorld.APPLICATIONS.forEach(
          each -> assertThat(host.scheduler.register(each, event -> {})).isEmpty());
      invariants = new Invariants(host, work, world.machines, grace, rate);
      agents = world.machines.stream().map(Agent::new).toList();
    }

    void submitSome() {
      for (int i = random.nextInt(3); i > 0; i--) {
        List<Work> job = world.job();
        if (host.scheduler.submit(job).isEmpty()) {
          job.forEach(each -> work.put(each.name(), each));
          job.forEach(each -> durations.put(each.name(), 1000L * random.nextInt(120)));
        }
      }
    }

    void disturb() {
      switch (random.nextInt(25)) {
        case 0, 1 ->
            agents
                .get(random.nextInt(agents.size()))
                .fallSilent(host.millis() + 1000L * random.nextInt(80), random.nextBoolean());
        case 2 ->
            work.keySet().stream()
                .skip(random.nextInt(work.size() + 1))
                .limit(2)
                .forEach(host.scheduler::cancel);
        case 3 -> host.scheduler.reconfigure(world.queues());
        case 4, 5 -> adoptOneAgain();
        default -> {}
      }
    }

    void adoptOneAgain() {
      List<Container> running =
          host.cluster.snapshot().containers().stream()
              .filter(each -> each.state() == ContainerState.RUNNING)
              .toList();
      if (!running.isEmpty()) {
        Container one = running.get(random.nextInt(running.size()));
        // A recovered run has another id on its machine than in the ledger.
        if (host.id(one.name()).equals(ContainerId.of(one))) {
          assertThat(host.scheduler.adopt(work.get(one.name()), one.machineId())).isEmpty();
        }
      }
    }

    void beat(boolean faulty) {
      agents.forEach(agent -> agent.report(host, random, faulty, durations::get));
      host.scheduler.schedule();
      check();
      // Second by second, so that a ceiling is judged before it shrinks with a lost machine.
      for (int i = 0; i < BEAT; i++) {
        int events = host.events.size();
        host.passTo(host.millis() / 1000.0 + 1);
        if (host.events.size() != events) {
          check();
        }
      }
    }

    void check() {
      invariants.checkEvents();
      invariants.checkNothingWaitsInVain();
      invariants.checkState();
    }

    List<String> play() {
      for (int step = 0; step < 50; step++) {
        submitSome();
        disturb();
        beat(true);
      }
      for (int step = 0; step < 30 || !host.cluster.snapshot().containers().isEmpty(); step++) {
        assertThat(step).as("beats until all has run").isLessThan(3000);
        beat(false);
      }
      invariants.checkAllThatCanRunHas();
      return host.events.stream().map(event -> event.time() + " " + event).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void invariantsHoldThroughLossesAndBadReports(int seed) {
    History history = new History(seed);
    history.play();

    assertThat(history.host.subjects(FINISHED)).isNotEmpty().doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void preemptionSettlesWhenNothingEnds(int seed) {
    History history = new History(seed);
    for (int step = 0; step < 30; step++) {
      history.submitSome();
      history.host.passTo(step * 10);
      history.check();
    }
    history.host.passTo(1_000_000);
    history.check();

    assertThat(history.host.scheduler.nextWake()).isEmpty();
  }

  @Test
  @Tag("slow")
  void aSeedGivesTheSameHistoryAgainAndTheSeedsMeetEveryKindOfTrouble() {
    List<String> all = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      List<String> events = new History(seed).play();
      assertThat(new History(seed).play()).isEqualTo(events);
      all.addAll(events);
    }

    assertThat(String.join("\n", all)).contains("EVICTED", "SPARED", "MACHINE_LOST", "CANCELLED");
  }
}
