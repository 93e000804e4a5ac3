package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A round's work follows what changed. It is counted in decisions and in a policy's calls, not
 * timed.
 */
class RoundCostTest {
  private static final Machine MACHINE = Machine.of("m", Resources.ofUnits(4, 4096));

  private static Work.Builder ofSize(int number) {
    return Work.builder(Request.of("w" + number, Resources.of(1000, 1 + number)));
  }

  private static long decisionsOfAFinish(Host host, int waiting, IntFunction<Work.Builder> work) {
    host.submit(IntStream.range(0, waiting).mapToObj(work).toArray(Work.Builder[]::new));
    int started = host.subjects(Event.Kind.STARTED).size();
    long before = host.scheduler.figures().decisions();
    host.finish("w0");
    assertThat(host.subjects(Event.Kind.STARTED)).hasSize(started + 1).endsWith("w" + started);
    return host.scheduler.figures().decisions() - before;
  }

  @Test
  void freedRoomThatManySizesFitIsDecidedOnce() {
    assertThat(decisionsOfAFinish(new Host(MACHINE), 500, RoundCostTest::ofSize)).isLessThan(5);
  }

  @Test
  void soIsRoomUnderACeiling() {
    Host host = new Host(List.of(queue("q").ceiling(cpuQuota(2))), MACHINE);

    assertThat(decisionsOfAFinish(host, 500, RoundCostTest::ofSize)).isLessThan(5);
  }

  @Test
  void soIsRoomThatManyQueuesWant() {
    Host host = new Host(IntStream.range(0, 200).mapToObj(i -> queue("q" + i)).toList(), MACHINE);

    assertThat(decisionsOfAFinish(host, 200, i -> ofSize(i).queue("q" + i))).isLessThan(5);
  }

  /** Counts the machines that it is asked about. */
  private static final class Counting implements PlacementPolicy {
    private final AtomicInteger calls;

    Counting(AtomicInteger calls) {
      this.calls = calls;
    }

    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "counting";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      calls.incrementAndGet();
      return 0;
    }
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, false", "true, true"})
  void aLargeGangIsNotTriedUntilItCanFitAndThenStartsAtOnce(boolean holds, boolean ranked) {
    AtomicInteger calls = new AtomicInteger();
    Cluster cluster =
        Cluster.builder()
            .machines(IntStream.range(0, 30).mapToObj(i -> cpus("m" + i, 4)).toList())
            .policies(Policies.discover().with(() -> new Counting(calls)))
            .build();
    Host host = new Host(options -> options.holds(holds), cluster);
    host.submit(60, cpu("old", 1));
    host.submit(
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    Request.builder("member-" + i, Resources.ofUnits(1, 0))
                        .label("rank", ranked ? "r" + i : "any")
                        .build())
            .map(request -> Work.builder(request).gang("g", 100).policy("counting"))
            .toArray(Work.Builder[]::new));
    host.submit(cpu("passing", 1).timeLimit(Duration.ofHours(1)));
    host.scheduler.cancel("passing");
    host.finish("old-0");
    assertThat(host.where("member-0")).isEqualTo(holds ? "next-in-line" : "no-room");

    calls.set(0);
    IntStream.range(1, 39).forEach(i -> host.finish("old-" + i));
    assertThat(calls).hasValue(0);

    host.finish("old-39");
    assertThat(host.figures("default").waiting()).isZero();
  }

  @Test
  void aLargeGangConfirmsItsClaimAlthoughALaterOneOverlapsIt() {
    Host host =
        new Host(
            options -> options.preemptionRate(Double.POSITIVE_INFINITY),
            cpus("a", 100),
            cpus("b", 2));
    host.submit(cpu("first", 70), cpu("second", 30), cpu("aside", 2));
    host.submit(70, cpu("member", 1).gang("g", 70).priority(2).preemptible(false));
    host.passTo(5);
    host.finish("aside");
    host.submit(cpu("later", 30).priority(1));

    host.passTo(40);

    assertThat(host.seconds(Event.Kind.STARTED).get(3)).isEqualTo(30.0);
    assertThat(host.figures("default").running()).isGreaterThanOrEqualTo(71);
  }

  @Test
  void shapesThatASelectorKeepsOffAMachineAreNotDecidedAgainWhenItFreesRoom() {
    Host host =
        new Host(
            options -> options.holds(false),
            MACHINE,
            Machine.builder("other", MACHINE.capacity()).label("rack", "r").build());
    host.submit(4, cpu("here", 1).preferMachines(List.of("m")));
    IntStream.range(0, 50)
        .forEach(
            i ->
                host.submit(
                    Work.builder(
                        ofSize(i).build().request().toBuilder()
                            .require(Selector.is("rack", "r"))
                            .build())));
    host.finish("here-0");
    long before = host.scheduler.figures().decisions();

    host.finish("here-1");
    assertThat(host.scheduler.figures().decisions()).isEqualTo(before);

    host.finish("w0");
    assertThat(host.where("w4")).isEqualTo("other");
  }
}
