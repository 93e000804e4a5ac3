package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.codes;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.WeightedPolicy;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each refusal says, word for word. */
class RefusalsTest {
  private final Cluster cluster =
      cluster(Machine.builder("m", Resources.ofUnits(4, 100)).gpus(2, "T4").build());

  @Test
  void conflicts() {
    cluster.placeOn(request("a", 1, 1), "m").orThrow();
    cluster.holdAhead(request("b", 1, 1), "m", List.of()).orThrow();

    assertThat(
            Stream.of(
                    cluster.stop("x"),
                    cluster.resize("x", Resources.NONE),
                    cluster.commit(Plan.builder().expect("x", 1).build()),
                    cluster.commit(Plan.builder().expect("a", 7).build()),
                    cluster.cordon("x"),
                    cluster.removeMachine("x"),
                    cluster.placeOn(request("c", 1, 1), "x"),
                    cluster.place(request("b", 1, 1), "0"),
                    cluster.pause("b"),
                    cluster.resize("b", Resources.NONE),
                    cluster.addMachine(machine("m", 1, 1)),
                    cluster.removeMachine("m"))
                .map(outcome -> outcome.toString().replace("refused (conflict): ", "")))
        .containsExactly(
            "x: there is no such container",
            "x: there is no such container",
            "x: there is no such container",
            "a: is incarnation 1, not 7",
            "x: there is no such machine",
            "x: there is no such machine",
            "x: there is no such machine",
            "b: the name is in use by a container that is held ahead on m",
            "b: cannot pause a container that is held ahead",
            "b: cannot resize a container that is held ahead",
            "m: the machine id is already in use",
            "m: still has a and 1 more");
  }

  @Test
  void roomThatMayComeIsToldFromRoomThatCannot() {
    cluster.placeOn(request("a", 2, 1), "m").orThrow();
    cluster.placeOn(request("b", 1, 1), "m").orThrow();

    assertThat(
            Stream.of(
                    cluster.place(request("c", 4, 1), "0"),
                    cluster.place(request("c", 5, 1), "0"),
                    cluster.placeAmong(request("c", 4, 1), "0", List.of("m")),
                    cluster.placeAmong(request("c", 1, 1), "0", List.of("gone")),
                    cluster.resize("b", Resources.ofUnits(4, 1)),
                    cluster.resize("b", Resources.ofUnits(5, 1)))
                .map(Outcome::toString))
        .containsExactly(
            "refused (not now): c: no machine can take it now",
            "refused (never): c: no machine could take it even when empty",
            "refused (not now): c: no machine can take it now",
            "refused (never): c: none of the machines to choose among exists, such as gone",
            "refused (not now): b on m: needs 3 CPU, has 1",
            "refused (never): b on m: needs 4 CPU, has 1");
  }

  @Test
  void aVetoIsToldOnlyWhereNothingElseStoodInTheWay() {
    Cluster picky = cluster(Picky::new, machine("a", 1, 1), machine("b", 2, 2), machine("c", 2, 2));

    assertThat(picky.place(request("x", 2, 1), "picky"))
        .hasToString("refused (not now): x: vetoed on b: is ugly");
    assertThat(codes(picky.placeAmong(request("x", 2, 1), "picky", List.of("c"))))
        .containsExactly("policy-veto");
    assertThat(codes(picky.placeAmong(request("x", 2, 1), "picky", List.of("a"))))
        .containsExactly("no-machine");
  }

  @Test
  void devices() {
    cluster.adopt(share("a", 700), "m", List.of(0)).orThrow();
    cluster.adopt(share("b", 200), "m", List.of(1)).orThrow();
    Request whole = small("c").gpus(GpuRequest.whole(1)).build();

    assertThat(cluster.placeOn(share("c", 900), "m"))
        .hasToString("refused (not now): c on m: needs 0.9 GPU on one device, has at most 0.8 GPU");
    assertThat(cluster.placeOn(whole, "m"))
        .hasToString("refused (not now): c on m: needs 1 GPU idle, has 0");
    cluster.holdAhead(whole, "m", List.of(1)).orThrow();
    assertThat(cluster.holdAhead(share("d", 1), "m", List.of(1)))
        .hasToString("refused (not now): d on m: has no room on GPU devices [1]");
    assertThat(cluster.holdAhead(share("d", 1), "m", List.of(2)))
        .hasToString("refused (never): d on m: has no room on GPU devices [2]");
  }

  @Test
  void aListOfDevicesMustSuitTheRequest() {
    Request two = small("a").gpus(GpuRequest.whole(2)).build();
    for (List<Integer> devices :
        List.of(List.of(0), List.of(1, 1), List.of(-1, 0), List.of(0, Machine.MAX_GPUS))) {
      assertThatThrownBy(() -> cluster.adopt(two, "m", devices))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessage("a needs 2 different GPU devices, but was given " + devices);
    }
    assertThat(cluster.adopt(two, "m", List.of(1, 0)).orThrow().container().devices())
        .containsExactly(0, 1);
  }

  @Test
  void aPortIsBlamedOnItsOldestHolder() {
    HostPort port = HostPort.tcp(80);
    cluster.adopt(small("old").port(port).build(), "m").orThrow();
    cluster.adopt(small("new").port(port).build(), "m").orThrow();
    cluster.pause("old").orThrow();

    assertThat(((Refusal) cluster.placeOn(small("c").port(port).build(), "m")).message())
        .endsWith("is held by old");
  }

  @Test
  void sumsThatWouldOverflowAreBadInput() {
    Resources most = Resources.of(Long.MAX_VALUE, 0);
    cluster.addMachine(Machine.of("vast", most)).orThrow();
    cluster.placeOn(small("guess").estimatedUse(most).build(), "m").orThrow();
    cluster.placeOn(Request.of("all", most), "vast").orThrow();
    Snapshot before = cluster.snapshot();

    assertThatThrownBy(() -> cluster.placeOn(request("a", 1, 1), "m"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("would overflow the sums on m");
    assertThatThrownBy(() -> cluster.adopt(request("a", 1, 0), "vast"))
        .hasMessageContaining("would overflow the sums on vast");
    assertThat(cluster.snapshot()).isEqualTo(before);

    // A record that is replaced counts once.
    cluster.pause("all").orThrow();
    cluster.stop("guess").orThrow();
    cluster.placeOn(request("a", 1, 1), "m").orThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "memory", "licence"})
  void everyResourceIsCheckedForOverflowAsUseAndAsEstimate(String resource) {
    Resources most = Resources.NONE.with(resource, Long.MAX_VALUE);
    Resources one = Resources.NONE.with(resource, 1);
    Cluster adopted = cluster(machine("m", 1, 1));
    adopted.adopt(Request.of("all", most), "m").orThrow();
    Cluster estimated = cluster(machine("m", 1, 1));
    estimated.adopt(Request.of("one", one), "m").orThrow();

    assertThatThrownBy(() -> adopted.adopt(Request.of("more", one), "m"))
        .hasMessageContaining("would overflow the sums");
    assertThatThrownBy(() -> estimated.adopt(small("guess").estimatedUse(most).build(), "m"))
        .hasMessageContaining("would overflow the sums");
  }

  @Test
  void anOvercommittedMachineSaysByHowMuch() {
    cluster.adopt(request("a", 6, 1), "m").orThrow();

    assertThat(((Refusal) cluster.placeOn(request("b", 1, 1), "m")).message())
        .isEqualTo("b on m: needs 1 CPU, has none (2 CPU too much is taken or held)");
  }

  @Test
  void aMachineThatLosesADeviceInUseIsOvercommitted() {
    cluster.adopt(share("a", 1000), "m", List.of(1)).orThrow();
    MachineStatus before = cluster.machine("m").orElseThrow();

    cluster.updateMachine(before.machine().toBuilder().gpus(1, "T4").build()).orThrow();

    assertThat(before.overcommitted()).isFalse();
    assertThat(cluster.machine("m").orElseThrow().overcommitted()).isTrue();
  }

  @Test
  void aLimitOnCopiesHoldsAndCannotBeNegative() {
    assertThat(
            IntStream.of(0, 3, 9)
                .map(limit -> cluster.copiesThatFit(request("a", 1, 1), "0", limit)))
        .containsExactly(0, 3, 4);
    assertThatThrownBy(() -> cluster.copiesThatFit(request("a", 1, 1), "0", -1))
        .hasMessageContaining("cannot be negative");
  }

  @Test
  void aPinnedResizeIsForOneIncarnation() {
    cluster.placeOn(request("a", 1, 1), "m").orThrow();
    Plan pinned =
        cluster.trial(Plan.builder().resize("a", Resources.ofUnits(2, 1)).build()).pinned();
    cluster.commit(Plan.builder().stop("a").start("a").build()).orThrow();

    assertThat(codes(cluster.commit(pinned))).containsExactly("stale-incarnation");
  }

  @Test
  void aPinnedPlanMayActOnWhatItPlacedItself() {
    Plan pinned =
        cluster.trial(Plan.builder().place(request("a", 1, 1), "0").pause("a").build()).pinned();
    cluster.placeOn(request("between", 1, 1), "m").orThrow();

    assertThat(cluster.commit(pinned).orThrow().container().state())
        .isEqualTo(ContainerState.PAUSED);
  }

  private static Request share(String name, int milliGpu) {
    return small(name).gpus(GpuRequest.share(milliGpu)).build();
  }

  private static final class Picky extends WeightedPolicy {
    Picky() {
      super(100, "picky", filter("is ugly", (request, machine) -> false));
    }
  }

  @Test
  void aLongRangeOfPortsThatIsTakenIsSummedUp() {
    Request.Builder media = Fixtures.small("first");
    HostPort.parseAll("10000-20000/udp").forEach(media::port);
    Cluster one = Fixtures.cluster(Fixtures.machine("m", 9, 9));
    one.placeOn(media.build(), "m").orThrow();

    assertThat(one.verdict(media.build().named("second"), "m").reasons())
        .extracting(Reason::message)
        .hasSize(17)
        .startsWith("port 10000/udp is held by first")
        .endsWith("9985 more of its ports are held");
  }
}
