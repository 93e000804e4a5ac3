package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.EVICTED;
import static dev.stowage.scheduler.Event.Kind.EVICTION_DUE;
import static dev.stowage.scheduler.Event.Kind.SPARED;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import org.junit.jupiter.api.Test;

class ConfirmedEvictionTest {
  private final Machine machine = cpus("m", 4);
  private final Host host = new Host(options -> options.confirmEvictions(true), machine);
  private final Control control = host.scheduler.control();

  private ContainerId makeDue(Work.Builder... victims) {
    host.submit(victims);
    host.submit(cpu("urgent", 4).priority(1));
    host.passTo(30);
    return host.id(victims[0].build().name());
  }

  @Test
  void aVictimKeepsItsRoomUntilItsHostConfirms() {
    ContainerId low = makeDue(cpu("low", 4));
    host.passTo(100_000);
    assertThat(host.seconds(EVICTION_DUE)).containsExactly(30.0);
    assertThat(host.where("low")).isEqualTo("m");
    assertThat(host.where("urgent")).isEqualTo("preempting");
    assertThat(host.scheduler.nextWake()).isEmpty();

    assertThat(control.confirmEviction(low)).isTrue();
    host.scheduler.schedule();

    assertThat(host.subjects(EVICTED)).containsExactly("low");
    assertThat(host.where("urgent")).isEqualTo("m");
    assertThat(host.where("low")).isEqualTo("no-room");
    assertThat(host.figures("default").evictions()).isEqualTo(1);
    assertThat(control.confirmEviction(low)).isFalse();
  }

  @Test
  void aVictimThatEndsByItselfNeedsNoConfirmation() {
    makeDue(cpu("low", 4));

    host.finish("low");

    assertThat(host.where("urgent")).isEqualTo("m");
    assertThat(host.subjects(EVICTED)).isEmpty();
  }

  @Test
  void aHeartbeatThatNoLongerShowsTheVictimConfirms() {
    ContainerId low = makeDue(cpu("low", 4));
    assertThat(host.beat(machine, low).stops()).isEmpty();

    host.passTo(31);
    host.beat(machine);
    host.scheduler.schedule();

    assertThat(host.subjects(EVICTED)).containsExactly("low");
    assertThat(host.where("urgent")).isEqualTo("m");
  }

  @Test
  void aGangIsDueAndGoesWhole() {
    ContainerId first = makeDue(cpu("a", 2).gang("g", 2), cpu("b", 2).gang("g", 2));
    assertThat(host.subjects(EVICTION_DUE)).containsExactly("a", "b");

    control.confirmEviction(first);
    host.scheduler.schedule();

    assertThat(host.subjects(EVICTED)).containsExactly("a", "b");
    assertThat(host.where("urgent")).isEqualTo("m");
  }

  @Test
  void aVictimThatWasSparedTooLateStillWaitsAgain() {
    ContainerId low = makeDue(cpu("low", 4));
    host.scheduler.cancel("urgent");
    host.scheduler.schedule();
    assertThat(host.subjects(SPARED)).containsExactly("low");

    assertThat(control.confirmEviction(low)).isTrue();
    host.scheduler.schedule();

    assertThat(host.where("low")).isEqualTo("m");
    assertThat(host.id("low")).isNotEqualTo(low);
  }

  @Test
  void aHostRefusesByAdoptingTheVictimOnOtherTerms() {
    makeDue(cpu("low", 4));

    assertThat(host.scheduler.adopt(cpu("low", 4).preemptible(false).build(), "m")).isEmpty();
    host.passTo(100_000);

    assertThat(host.subjects(WARNED)).containsExactly("low");
    assertThat(host.where("urgent")).isEqualTo("no-room");
  }

  @Test
  void anInfiniteRateHoldsNothingBack() {
    Host unlimited = new Host(options -> options.preemptionRate(Double.POSITIVE_INFINITY), machine);
    unlimited.submit(4, cpu("low", 1));

    unlimited.submit(4, cpu("high", 1).priority(1));

    assertThat(unlimited.seconds(WARNED)).containsExactly(0.0, 0.0, 0.0, 0.0);
  }

  @Test
  void heartbeatsConfirmAGangOnlyOnceNoneShowsAMember() {
    Machine other = cpus("n", 4);
    host.cluster.addMachine(other);
    ContainerId first = makeDue(cpu("a", 4).gang("g", 2), cpu("b", 4).gang("g", 2));
    host.beat(machine, first);
    host.beat(other, host.id("b"));

    host.passTo(31);
    assertThat(host.beat(machine).starts()).isEmpty();
    assertThat(host.beat(other, host.id("b")).stops()).isEmpty();
    host.passTo(32);
    assertThat(host.where("urgent")).isEqualTo("preempting");

    host.beat(other);
    host.scheduler.schedule();
    assertThat(host.subjects(EVICTED)).containsExactly("a", "b");
  }
}
