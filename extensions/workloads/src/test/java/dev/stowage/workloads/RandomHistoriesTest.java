package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every controller at once, through updates, failures, drains and preemption, and then in peace.
 */
class RandomHistoriesTest {
  private static final int SEEDS = 12 * Integer.getInteger("stowage.scale", 1);

  static IntStream
      seeds() { // In 62 a container that has been resized is evicted, and placed again in the same
    // round.
    return IntStream.concat(IntStream.range(0, SEEDS), IntStream.of(62));
  }

  private static final class History {
    final Random random;
    final Host host;
    final Rebalancer rebalancer;
    final Set<String> urgent = new TreeSet<>();
    final Set<String> failed = new HashSet<>();

    /** Each with what was ready then, among which must be its own replacement. */
    final Map<String, List<String>> stoppedWhileShort = new HashMap<>();

    int numbered;

    History(int seed) {
      random = new Random(seed * 7919L);
      List<MachineType> types =
          IntStream.range(0, 3)
              .mapToObj(
                  i ->
                      MachineType.of(machine("t" + i, 6 << i, "rack=" + i), 1 + 1.5 * i)
                          .withBootTime(ofSeconds(20L * i)))
              .toList();
      String policy = List.of("binpack", "most-free-cpu", "kubernetes", "random").get(seed % 4);
      host =
          new Host(
              options -> options.policy(policy).preemptionRate(500),
              types,
              machine("own", 8, "rack=0"));
      rebalancer = host.workloads.rebalancer();
      host.beforeStop = this::checkBudget;

      host.workloads.apply(
          AdaptiveApplication.builder(
                  work("app", 1), request("app", 0).build(), ofSeconds(1), ofSeconds(10))
              .build());
    }

    /**
     * Judged by what the runtime sees. A replica whose machine has gone was not taken on purpose.
     */
    void checkBudget(Run run) {
      if (host.ready.contains(run.id())
          && !failed.contains(run.container().machineId())
          && host.status(run.workload()).workload() instanceof Service service) {
        if (host.readyOf(service.name()) - 1
            < host.status(service.name()).wanted() - service.disruptionBudget()) {
          stoppedWhileShort.put(
              run.id().name(), host.ready.stream().map(ContainerId::name).toList());
        }
      }
    }

    <T> Optional<T> anyOf(Collection<T> all) {
      return all.stream().skip(random.nextInt(Math.max(1, all.size()))).findFirst();
    }

    Service service(int number) {
      String name = "s" + number;
      Request.Builder request =
          request(name, 1 + number).label("app", name).image("v" + random.nextInt(3));
      if (number == 0) {
        request.spread(Spread.over("rack", Selector.is("app", name), 1).preferred());
      } else if (number == 1) {
        request.affinity(Affinity.apartFrom(Selector.is("app", name), MachineView.ID_KEY));
      }
      int budget = random.nextInt(3);
      return Service.builder(Work.of(request.build()))
          .replicas(1 + random.nextInt(8))
          .disruptionBudget(budget)
          .surge(budget == 0 ? 1 : random.nextInt(3))
          .build();
    }

    void disturb() {
      List<String> machines =
          List.copyOf(host.leased.keySet()).stream()
              .filter(id -> host.cluster.machine(id).isPresent())
              .toList();
      switch (random.nextInt(10)) {
        case 0, 1 -> host.workloads.apply(service(random.nextInt(3)));
        case 2 -> anyOf(host.names()).ifPresent(name -> host.exit(name, random.nextBoolean()));
        case 3 ->
            anyOf(machines)
                .ifPresent(
                    id -> {
                      failed.add(id);
                      host.cluster.dropMachine(id);
                    });
        case 4 -> anyOf(machines).ifPresent(id -> rebalancer.apply(rebalancer.drain(id)));
        case 5 -> host.workloads.reportLoad("app", random.nextInt(200));
        case 6 -> {
          urgent.add("u" + ++numbered);
          host.submit(
              List.of(
                  Work.builder(request("u" + numbered, 1 + random.nextInt(6)).build())
                      .priority(1)
                      .build()));
        }
        case 7 -> anyOf(urgent).ifPresent(host.scheduler::cancel);
        case 8 ->
            anyOf(host.running.values())
                .ifPresent(
                    run ->
                        host.workloads.reportProgress(
                            run.id(), run.share(), ofSeconds(5 + random.nextInt(20))));
        default -> rebalance();
      }
    }

    void rebalance() {
      for (Supplier<MovePlan> goal :
          List.<Supplier<MovePlan>>of(
              rebalancer::restoreSpread, () -> rebalancer.consolidate(60))) {
        rebalancer.apply(goal.get());
        pass(random.nextInt(30));
      }
    }

    void pass(int seconds) {
      host.pass(seconds);
      stoppedWhileShort.forEach(
          (name, ready) ->
              assertThat(host.noticed(Notice.Kind.MOVED))
                  .as("moves of %s", name)
                  .anyMatch(
                      move ->
                          move.startsWith(name + ":")
                              && ready.stream().anyMatch(each -> move.endsWith(" as " + each))));
      stoppedWhileShort.clear();
      for (MachineStatus machine : host.cluster.snapshot().machines()) {
        assertThat(machine.overcommitted()).isFalse();
      }
      assertThat(host.running.keySet())
          .containsExactlyInAnyOrderElementsOf(
              host.cluster.snapshot().containers().stream()
                  .filter(
                      each -> each.name().contains("/") && each.state() == ContainerState.RUNNING)
                  .map(ContainerId::of)
                  .toList());
    }

    void play() {
      for (int step = 0; step < 120; step++) {
        disturb();
        pass(random.nextInt(8) == 0 ? 700 : random.nextInt(12));
      }
    }

    void restFor(int hours) {
      for (int i = 0; i < 2 * hours; i++) {
        rebalance();
        pass(1800);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noBudgetIsBrokenAndSteadyDemandEndsInNoMovesOrOrders(int seed) {
    History history = new History(seed);
    Host host = history.host;
    history.play();
    history.restFor(6);
    host.notices.clear();
    host.events.clear();

    history.restFor(6);

    assertThat(host.notices).isEmpty();
    assertThat(host.events).isEmpty();
    assertThat(host.workloads.nextWake()).isEmpty();
    assertThat(host.workloads.names()).allMatch(name -> host.status(name).settled());

    host.beforeStop = run -> {};
    host.workloads.names().forEach(host.workloads::delete);
    history.urgent.forEach(host.scheduler::cancel);
    history.pass(1800);
    assertThat(host.leased).isEmpty();
    assertThat(host.cluster.snapshot().containers()).isEmpty();
  }

  @Test
  @Tag("slow")
  void aSeedGivesTheSameHistoryAgainAndTheSeedsMeetEveryKindOfTrouble() {
    StringBuilder all = new StringBuilder();
    for (int seed = 0; seed < 6; seed++) {
      List<String> twice = new ArrayList<>();
      for (History history : List.of(new History(seed), new History(seed))) {
        history.play();
        twice.add(history.host.notices + " " + history.host.events);
      }
      assertThat(twice.get(1)).isEqualTo(twice.get(0));
      all.append(twice.get(0));
    }
    assertThat(all)
        .contains("EVICTED", "LOST", "MOVED", "BEHIND", "FAILED", "its containers have moved");
  }
}
