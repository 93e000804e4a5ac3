package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.gpu;
import static dev.stowage.scheduler.Host.gpus;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GangPlacementTest {
  private static Machine in(String zone, String rack, String id, int gpus) {
    return gpus(id, gpus).toBuilder().label("zone", zone).label("rack", rack).build();
  }

  private static Work.Builder[] gang(UnaryOperator<Work.Builder> terms, int... sizes) {
    return IntStream.range(0, sizes.length)
        .mapToObj(i -> terms.apply(gpu("g" + i, sizes[i]).gang("g", sizes.length)))
        .toArray(Work.Builder[]::new);
  }

  private static List<String> machines(Host host, int size) {
    return IntStream.range(0, size).mapToObj(i -> host.where("g" + i)).sorted().toList();
  }

  /** The ways to make a sum of at most so many parts, none above the largest. */
  private static Stream<List<Integer>> partitions(int sum, int parts, int largest) {
    if (sum == 0 || parts == 0) {
      return sum == 0 ? Stream.of(List.of()) : Stream.empty();
    }
    return IntStream.rangeClosed(1, Math.min(sum, largest))
        .boxed()
        .flatMap(
            first ->
                partitions(sum - first, parts - 1, first)
                    .map(rest -> Stream.concat(Stream.of(first), rest.stream()).toList()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"binpack", "most-free-cpu", "spread"})
  void everyGangThatExactlyFillsTwoMachinesStartsAtOnce(String policy) {
    List<List<Integer>> fillings = partitions(8, 4, 8).toList();
    assertThat(fillings).hasSize(15);
    for (List<Integer> one : fillings) {
      for (List<Integer> other : fillings) {
        int[] sizes = Stream.concat(one.stream(), other.stream()).mapToInt(each -> each).toArray();
        Host host =
            new Host(options -> options.policy(policy).holds(false), gpus("a", 8), gpus("b", 8));
        host.submit(gang(each -> each, sizes));
        assertThat(machines(host, sizes.length)).as("%s and %s", one, other).containsOnly("a", "b");
      }
    }
  }

  @Test
  void anUnlikeGangIsHeldForAndPreemptsToo() {
    for (int priority : List.of(0, 1)) {
      Host host = new Host(options -> options.preemptionRate(100), gpus("a", 8), gpus("b", 8));
      host.submit(16, gpu("low", 1));
      host.submit(gang(each -> each.priority(priority), 4, 3, 3, 2, 2, 2));
      host.submit(gpu("passing", 1));
      host.finish("low-0");
      assertThat(host.where("g0")).isEqualTo(priority == 0 ? "next-in-line" : "preempting");
      host.passTo(60);
      assertThat(host.subjects(Event.Kind.EVICTED)).hasSize(15 * priority);
    }
  }

  @Test
  void likeMembersThatKeepApartByTwoLabelsFindTheirWay() {
    Host host = new Host(in("x", "r1", "a", 1), in("y", "r1", "b", 1), in("x", "r2", "c", 1));
    Request member =
        Request.builder("g", Resources.NONE)
            .label("g", "")
            .affinity(Affinity.apartFrom(Selector.has("g"), "zone"))
            .affinity(Affinity.apartFrom(Selector.has("g"), "rack"))
            .build();
    host.submit(2, Work.builder(member).gang("g", 2));
    assertThat(Stream.of("g-0", "g-1").map(host::where)).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void itTakesTheFullestDomainThatFitsAndThereTheFewestMachines() {
    Host host =
        new Host(
            in("z", "big", "a", 8),
            in("z", "big", "b", 8),
            in("z", "fits", "c", 3),
            in("z", "fits", "d", 3),
            in("z", "fits", "e", 2),
            in("z", "fits", "f", 1),
            in("z", "small", "g", 6));
    host.submit(gang(each -> each.gangWithin("rack"), 1, 1, 1, 1, 1, 1, 1));
    assertThat(machines(host, 7)).containsExactly("c", "c", "c", "d", "d", "d", "f");
  }

  @Test
  void withinWaitsWhereNearWidens() {
    Machine[] fleet = {in("x", "r1", "a", 4), in("y", "r2", "b", 4), in("y", "r3", "c", 4)};
    Host strict = new Host(fleet);
    strict.submit(gang(each -> each.gangWithin("rack"), 4, 4));
    assertThat(strict.where("g0")).isEqualTo("never-fits");
    strict.cluster.addMachine(in("x", "r1", "d", 4));
    strict.scheduler.schedule();
    assertThat(machines(strict, 2)).containsExactly("a", "d");

    Host near = new Host(fleet);
    near.submit(gang(each -> each.gangNear(List.of("rack", "zone")), 4, 4));
    assertThat(machines(near, 2)).containsExactly("b", "c");
    Host anywhere = new Host(fleet);
    anywhere.submit(gang(each -> each.gangNear(List.of("rack", "zone")), 4, 4, 4));
    assertThat(machines(anywhere, 3)).containsExactly("a", "b", "c");
  }

  private static Host twoFullRacks(int... limits) {
    Host host =
        new Host(
            options -> options.preemptionRate(100),
            in("z", "r1", "a", 4),
            in("z", "r2", "b", 4),
            in("z", "r1", "c", 4),
            in("z", "r2", "d", 4));
    for (int i = 0; i < 4; i++) {
      host.submit(gpu("on-" + "abcd".charAt(i), 4).timeLimit(ofSeconds(limits[i])));
    }
    return host;
  }

  @Test
  void victimsLieInOneDomain() {
    Host host = twoFullRacks(900, 900, 900, 900);
    host.submit(gang(each -> each.gangWithin("rack").priority(1), 4, 4));
    host.passTo(60);
    assertThat(host.subjects(Event.Kind.EVICTED)).containsExactlyInAnyOrder("on-a", "on-c");
    assertThat(machines(host, 2)).containsExactly("a", "c");
  }

  @Test
  void theHoldIsInTheDomainThatFreesSoonest() {
    Host host = twoFullRacks(10, 20, 900, 30);
    host.submit(gang(each -> each.gangWithin("rack"), 4, 4));
    host.submit(gpu("passing", 4));
    host.finish("on-a");
    assertThat(host.where("passing")).isEqualTo("a");
    assertThat(host.status("g0").waiting().orElseThrow().message()).endsWith("on b, d");
    host.finish("on-b");
    assertThat(host.where("g0")).isEqualTo("next-in-line");
    host.finish("on-d");
    assertThat(machines(host, 2)).containsExactly("b", "d");
  }

  @Test
  void membersMustAgreeAndAControllerMustKeepToTheDomain() {
    Host host = new Host(in("z", "r1", "a", 4), in("z", "r2", "b", 4));
    assertThat(
            host.rejection(gpu("g0", 1).gang("g", 2).gangWithin("rack"), gpu("g1", 1).gang("g", 2)))
        .isEqualTo("gang-mismatch");
    Work.Builder[] gang = gang(each -> each.gangWithin("rack"), 1, 1);
    assertThat(
            host.scheduler
                .control()
                .start(Map.of(gang[0].build(), "a", gang[1].build(), "b"))
                .orElseThrow()
                .message())
        .contains("within one rack");
  }

  @Test
  void aGangStartsOnCordonedMachinesOnlyIfItsMembersTolerateThat() {
    for (boolean tolerant : List.of(true, false)) {
      Host host = new Host(in("z", "r1", "a", 8), in("z", "r1", "b", 8));
      host.cluster.cordon("b");
      host.submit(
          Stream.of(gang(each -> each, 2, 3, 3, 2, 2, 4))
              .map(member -> member.build().request().toBuilder())
              .map(request -> tolerant ? request.tolerateCordon() : request)
              .map(request -> Work.builder(request.build()).gang("g", 6))
              .toArray(Work.Builder[]::new));
      assertThat(host.cluster.machine("b").orElseThrow().containerCount())
          .isEqualTo(tolerant ? 3 : 0);
      assertThat(host.subjects(Event.Kind.STARTED)).hasSize(tolerant ? 6 : 0);
    }
  }

  @Test
  void aGangThatToleratesCordonsFindsADomainThatIsCordoned() {
    Host host = new Host(in("z", "r1", "a", 4), in("z", "r2", "b", 4), in("z", "r2", "c", 4));
    host.cluster.cordon("b");
    host.cluster.cordon("c");
    Request member = gpu("g", 4).build().request().toBuilder().tolerateCordon().build();
    host.submit(2, Work.builder(member).gang("g", 2).gangWithin("rack"));
    assertThat(Stream.of("g-0", "g-1").map(host::where)).containsExactlyInAnyOrder("b", "c");
  }
}
