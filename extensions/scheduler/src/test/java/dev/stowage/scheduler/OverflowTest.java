package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.cpu;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.core.Request;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OverflowTest {
  private static final long LARGEST = 1L << 56;

  private static Machine huge(String id, int cpus) {
    return Machine.of(id, Resources.of(1000L * cpus, Long.MAX_VALUE));
  }

  private static Work.Builder work(String name, int cpus, long bytes) {
    return Work.builder(Request.of(name, Resources.of(1000L * cpus, bytes)));
  }

  private static int adoptUntilRejected(Host host) {
    for (int i = 0; ; i++) {
      Optional<Rejection> rejection =
          host.scheduler.adopt(work("w" + i, 0, LARGEST).build(), i % 2 == 0 ? "m" : "n");
      if (rejection.isPresent()) {
        assertThat(rejection.get().code()).isEqualTo("overflow");
        return i;
      }
    }
  }

  @Test
  void anAdoptionThatTheQueuesCannotAddUpChangesNothing() {
    Host host = new Host(huge("m", 1), huge("n", 1));
    int adopted = adoptUntilRejected(host);
    assertThat(adopted).isGreaterThan(120);
    assertThat(host.cluster.snapshot().containers()).hasSize(adopted);
    assertThat(host.figures("default").use().memoryBytes()).isEqualTo(adopted * LARGEST);
    assertThat(host.scheduler.adopt(work("w0", 0, LARGEST).build(), "m")).isEmpty();
    host.submit(work("more", 0, LARGEST).priority(1), cpu("small", 1));
    assertThat(host.where("small")).isIn("m", "n");
  }

  @Test
  void hugeResizesOnTheClusterDoNotJamTheScheduler() {
    Host host = new Host(huge("m", 1), huge("n", 1));
    host.submit(work("a", 1, 1).gang("g", 2), work("b", 1, 1).gang("g", 2));
    Resources size = Resources.of(1000, 3L << 61);
    host.cluster.commit(Plan.builder().resize("a", size).resize("b", size).build()).orThrow();
    host.submit(work("next", 0, 1));
    assertThat(host.where("next")).isEqualTo("ceiling");
    host.finish("a", "b");
    assertThat(host.figures("default").use()).isEqualTo(Resources.of(0, 1));
  }

  @Test
  void aGangPreemptsBehindAVictimOnAMachineWithTheLargestMemory() {
    Host host = new Host(options -> options.preemptionRate(1000), huge("m", 3));
    host.submit(work("first", 2, 1000), work("second", 1, 1000).priority(1));
    host.submit(work("urgent", 1, 1).priority(3));
    host.submit(work("x", 1, 1).gang("g", 2).priority(2), work("y", 1, 1).gang("g", 2).priority(2));
    host.passTo(60);
    assertThat(List.of("urgent", "x", "y")).map(host::where).containsOnly("m");
  }

  @Test
  void aGangsMemberThatIsAdoptedAgainCountsOnce() {
    Host host = new Host(huge("m", 1));
    Work.Builder member = work("a", 0, LARGEST / 2).gang("g", 2);
    host.submit(member, work("b", 0, LARGEST / 2).gang("g", 2));
    assertThat(host.scheduler.adopt(member.build(), "m")).isEmpty();
  }
}
