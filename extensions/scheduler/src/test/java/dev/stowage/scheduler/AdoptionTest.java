package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.EVICTED;
import static dev.stowage.scheduler.Event.Kind.RECOVERED;
import static dev.stowage.scheduler.Event.Kind.SPARED;
import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Event.Kind.WARNED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Resources;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdoptionTest {
  private static void adopt(Host host, Work.Builder work, String machine) {
    assertThat(host.scheduler.adopt(work.build(), machine)).isEmpty();
  }

  @Test
  void adoptedWorkCountsOnceEvenOverCapacityAndCeiling() {
    Host host = new Host(List.of(queue("q").ceiling(cpuQuota(2))), cpus("m", 4));

    adopt(host, cpu("a", 3), "m");
    adopt(host, cpu("a", 3), "m");
    adopt(host, cpu("b", 3), "m");

    assertThat(host.figures("q").use().milliCpu()).isEqualTo(6000);
    assertThat(host.cluster.machine("m").orElseThrow().free().milliCpu()).isEqualTo(-2000);
    host.finish("a", "b");
    assertThat(host.figures("q").use()).isEqualTo(Resources.NONE);
  }

  @Test
  void itReplacesWorkThatWaitsOrRunsElsewhere() {
    Host host = new Host(cpus("m", 4), cpus("n", 4));
    host.submit(cpu("runs", 1), cpu("waits", 9));

    adopt(host, cpu("runs", 1), "n");
    adopt(host, cpu("waits", 2), "n");
    host.scheduler.schedule();

    assertThat(host.cluster.machine("m").orElseThrow().free().milliCpu()).isEqualTo(4000);
    assertThat(host.cluster.machine("n").orElseThrow().free().milliCpu()).isEqualTo(1000);
    assertThat(host.figures("default").waiting()).isZero();
    assertThat(host.subjects(RECOVERED)).containsExactly("runs", "waits");
  }

  @Test
  void aGangAdoptedOneByOneIsEvictedWholeAndStartsAgainWhole() {
    Host host = new Host(cpus("m", 2), cpus("n", 2));
    adopt(host, cpu("a", 2).gang("g", 5), "m");
    adopt(host, cpu("b", 2).gang("g", 5), "n");

    host.submit(cpu("urgent", 2).priority(1));
    host.passTo(30);
    assertThat(host.subjects(EVICTED)).containsExactly("a", "b");

    host.finish("urgent");
    assertThat(host.subjects(STARTED)).containsExactly("urgent", "a", "b");
  }

  @Test
  void aVictimThatIsNoLongerPreemptibleGivesWayToAnother() {
    Host host = new Host(options -> options.preemptionRate(1000), cpus("m", 2), cpus("n", 2));
    adopt(host, cpu("old", 2), "m");
    adopt(host, cpu("new", 2), "n");
    host.submit(cpu("urgent", 2).priority(1));

    adopt(host, cpu("new", 2).preemptible(false), "n");
    host.passTo(30);

    assertThat(host.subjects(WARNED)).containsExactly("new", "old");
    assertThat(host.subjects(SPARED)).containsExactly("new");
    assertThat(host.where("urgent")).isEqualTo("m");
  }

  @Test
  void workThatBecomesPreemptibleIsSoughtAgain() {
    Host host = new Host(cpus("m", 2));
    adopt(host, cpu("free", 1), "m");
    adopt(host, cpu("guarded", 1).preemptible(false), "m");
    host.submit(cpu("urgent", 2).priority(1));

    adopt(host, cpu("guarded", 1), "m");
    host.passTo(0);

    assertThat(host.subjects(WARNED)).containsExactlyInAnyOrder("free", "guarded");
  }

  @Test
  void whatCannotBeAdoptedChangesNothing() {
    Host host = new Host(cpus("m", 4), cpus("n", 4));
    host.cluster.placeOn(cpu("theirs", 1).build().request(), "m").orThrow();
    host.submit(cpu("first", 1).gang("g", 2));

    assertThat(
            Stream.of(
                    host.scheduler.adopt(cpu("a", 1).build(), "nowhere"),
                    host.scheduler.adopt(cpu("a", 1).queue("none").build(), "m"),
                    host.scheduler.adopt(cpu("theirs", 1).build(), "n"),
                    host.scheduler.adopt(cpu("second", 1).gang("g", 2).build(), "m"))
                .map(rejection -> rejection.orElseThrow().code()))
        .containsExactly("unknown-machine", "unknown-queue", "name-in-use", "gang-mismatch");
    assertThat(host.cluster.snapshot().containers()).hasSize(1);
  }
}
