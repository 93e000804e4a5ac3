package dev.stowage.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Two clusters get the same history, but only one of them its revocable containers. */
class LendingPropertiesTest {
  private static final List<String> POLICIES =
      List.of("binpack", "most-free-cpu", "kubernetes", "tight");

  private static final class History {
    final Random random;
    final String policy;
    final Cluster both;
    final Cluster firmOnly;
    final Map<String, Resources> use = new HashMap<>();
    final List<String> names = new ArrayList<>();
    Instant now = Instant.EPOCH;
    int lent;
    int revoked;

    History(long seed) {
      random = new Random(seed);
      policy = POLICIES.get(random.nextInt(POLICIES.size()));
      List<Machine> machines =
          IntStream.range(0, 1 + random.nextInt(4)).mapToObj(this::machine).toList();
      both =
          Cluster.builder()
              .machines(machines)
              .warmUp(Duration.ofMinutes(2))
              .cpuShortageGrace(Duration.ZERO)
              .build();
      firmOnly = Cluster.of(machines);
      both.addListener(
          changes ->
              revoked +=
                  (int)
                      changes.stream()
                          .filter(
                              change ->
                                  change instanceof Change.OfContainer each
                                      && each.revocation().isPresent())
                          .count());
    }

    Machine machine(int number) {
      return Machine.builder(
              "m" + number,
              Resources.ofUnits(8 + random.nextInt(16), 8 + random.nextInt(16))
                  .with("licence", random.nextInt(3)))
          .gpus(random.nextInt(3), "T4")
          .label("rack", "r" + number % 2)
          .maxContainers(random.nextInt(4) == 0 ? 5 : Integer.MAX_VALUE)
          .maxLimits(Resources.ofUnits(random.nextInt(4) == 0 ? 30 : 0, 0))
          .build();
    }

    Request request(boolean revocable) {
      names.add((revocable ? "r" : "f") + names.size());
      Resources size = Resources.ofUnits(random.nextInt(6), random.nextInt(6));
      Request.Builder request =
          Request.builder(names.get(names.size() - 1), size).revocable(revocable);
      switch (random.nextInt(12)) {
        case 0 -> request.gpus(GpuRequest.whole(1));
        case 1 -> request.gpus(GpuRequest.share(400));
        case 2 -> request.port(HostPort.tcp(80));
        case 3 -> request.label("app", "db");
        case 4 ->
            request.affinity(
                Affinity.apartFrom(
                    Selector.is("app", "db"), random.nextBoolean() ? "rack" : MachineView.ID_KEY));
        case 5 -> request.resources(size.with("licence", 1));
        case 6 -> request.limits(Resources.ofUnits(12, 0));
        case 7 ->
            request.label("app", "web").spread(Spread.over("rack", Selector.is("app", "web"), 1));
        default -> {}
      }
      return request.build();
    }

    void onBoth(Function<Cluster, Outcome> step) {
      assertThat(shown(step.apply(both))).isEqualTo(shown(step.apply(firmOnly)));
    }

    private static Object shown(Outcome outcome) {
      return outcome instanceof Accepted accepted
          ? accepted.containers().stream()
              .map(each -> each.name() + each.machineId() + each.devices())
              .toList()
          : outcome.toString();
    }

    void step() {
      String name = names.isEmpty() ? "none" : names.get(random.nextInt(names.size()));
      int machine = random.nextInt(both.snapshot().machines().size());
      switch (random.nextInt(12)) {
        case 0, 1 -> {
          Request firm = request(false);
          Placement placement =
              List.of(
                      Placement.by(policy),
                      Placement.by(policy),
                      Placement.by(policy).held(),
                      Placement.on("m" + machine).heldAhead())
                  .get(random.nextInt(4));
          onBoth(cluster -> cluster.place(firm, placement));
        }
        case 2, 3, 4 -> lend(request(true));
        case 5 -> {
          Resources size = Resources.ofUnits(random.nextInt(9), random.nextInt(9));
          List<Function<Cluster, Outcome>> steps =
              List.of(
                  each -> each.stop(name),
                  each -> each.confirm(name),
                  each -> each.start(name),
                  each -> each.resize(name, size));
          Function<Cluster, Outcome> step = steps.get(random.nextInt(steps.size()));
          if (name.startsWith("f")) {
            onBoth(step);
          } else {
            var unused = step.apply(both);
          }
        }
        case 6 -> {
          Machine changed = machine(machine);
          if (random.nextInt(3) == 0) {
            onBoth(cluster -> cluster.updateMachine(changed));
          }
        }
        case 7 -> {
          now = now.plusSeconds(random.nextInt(200));
          both.setTime(now);
        }
        default -> report("m" + machine);
      }
    }

    /**
     * Against what is known here of the firm containers' use, which the ledger's estimate may not
     * be below.
     */
    void lend(Request request) {
      Snapshot before = both.snapshot();
      Optional<String> roomy =
          before.machines().stream()
              .filter(
                  each ->
                      each.expectedFirmUse().isPresent()
                          && both.verdict(request, each.id()).feasible())
              .map(MachineStatus::id)
              .findAny();
      Outcome outcome = both.place(request, policy);
      assertThat(outcome.isAccepted()).isEqualTo(roomy.isPresent());
      if (outcome instanceof Accepted accepted) {
        lent++;
        assertThat(accepted.revoked()).isEmpty();
        MachineStatus machine = both.machine(accepted.container().machineId()).orElseThrow();
        Resources left =
            machine
                .capacity()
                .minus(machine.expectedFirmUse().orElseThrow())
                .minus(sum(machine.revocable(), each -> each.request().resources()));
        assertThat(request.resources().names())
            .allSatisfy(name -> assertThat(left.get(name)).as(name).isNotNegative());
        Resources aboveUse = machine.expectedFirmUse().orElseThrow().minus(firmUse(machine));
        assertThat(List.of(aboveUse.milliCpu(), aboveUse.memoryBytes()))
            .allMatch(amount -> amount >= 0);
      }
    }

    void report(String id) {
      Measurements.Builder report = Measurements.builder(id, now).use(Resources.NONE);
      for (Container each : running(both.machine(id).orElseThrow())) {
        Resources asked = each.request().resources();
        long tenths = random.nextInt(8) == 0 ? 15 : random.nextInt(3);
        Resources used =
            Resources.of(asked.milliCpu() * tenths / 10, asked.memoryBytes() * tenths / 10);
        use.put(each.name() + "#" + each.incarnation(), used);
        report.container(each.name(), used);
      }
      both.report(report.build());
    }

    static List<Container> running(MachineStatus machine) {
      return Stream.concat(machine.containers().stream(), machine.revocable().stream())
          .filter(each -> each.state() == ContainerState.RUNNING)
          .toList();
    }

    static Resources sum(List<Container> containers, Function<Container, Resources> amounts) {
      return containers.stream().map(amounts).reduce(Resources.NONE, Resources::plus);
    }

    Resources firmUse(MachineStatus machine) {
      return sum(
          machine.containers().stream()
              .filter(each -> each.state() != ContainerState.HELD_AHEAD)
              .toList(),
          each ->
              use.getOrDefault(each.name() + "#" + each.incarnation(), each.request().resources()));
    }

    void check() {
      List<MachineStatus> machines = both.snapshot().machines();
      for (MachineStatus machine : machines) {
        assertThat(machine.free()).isEqualTo(firmOnly.free(machine.id()).orElseThrow());
        List<Container> all =
            Stream.concat(
                    machine.containers().stream()
                        .filter(each -> each.state() != ContainerState.HELD_AHEAD),
                    machine.revocable().stream())
                .toList();
        Resources byUse =
            machine
                .capacity()
                .minus(firmUse(machine))
                .minus(sum(machine.revocable(), each -> each.request().resources()));
        for (Container each : machine.revocable()) {
          // GPUs are checked by device.
          assertThat(each.request().resources().with(Resources.GPU, 0).names())
              .allSatisfy(
                  name ->
                      assertThat(
                              (name.equals("licence")
                                      ? machine
                                          .capacity()
                                          .minus(sum(all, one -> one.request().resources()))
                                      : byUse)
                                  .get(name))
                          .as("%s for %s beside %s", name, each, all)
                          .isNotNegative());
          assertThat(all.size()).isLessThanOrEqualTo(machine.machine().maxContainers());
          assertThat(
                  all.stream()
                      .filter(
                          other ->
                              !other.request().ports().isEmpty()
                                  && !each.request().ports().isEmpty()))
              .hasSizeLessThan(2);
          for (int device : each.devices()) {
            assertThat(
                    all.stream()
                        .filter(other -> other.devices().contains(device))
                        .mapToInt(other -> other.request().gpus().milliPerDevice())
                        .sum())
                .isLessThanOrEqualTo(device < machine.gpuCount() ? 1000 : 0);
          }
          checkApart(each, machine, machines);
        }
      }
    }

    static void checkApart(Container lent, MachineStatus own, List<MachineStatus> machines) {
      for (MachineStatus machine : machines) {
        for (Container other : running(machine)) {
          for (List<Container> pair : List.of(List.of(lent, other), List.of(other, lent))) {
            assertThat(pair.get(0).request().affinities())
                .as("%s", pair)
                .noneMatch(
                    each ->
                        each.containers().matches(pair.get(1).request().labels())
                            && Objects.equals(
                                own.label(each.topologyKey()), machine.label(each.topologyKey())));
          }
        }
      }
    }

    History play() {
      for (int i = 0; i < 150; i++) {
        step();
        check();
      }
      return this;
    }
  }

  @Property(tries = 120, seed = "4")
  void bothInvariantsHoldAndFirmWorkGoesWhereItWouldAlone(@ForAll long seed) {
    assertThat(new History(seed).play().names).isNotEmpty();
  }

  @Test
  void theHistoriesLendAndRevoke() {
    List<History> histories =
        LongStream.range(0, 10).mapToObj(seed -> new History(seed * 7919).play()).toList();

    assertThat(histories.stream().mapToInt(each -> each.lent).sum()).isGreaterThan(100);
    assertThat(histories.stream().mapToInt(each -> each.revoked).sum()).isGreaterThan(20);
  }
}
