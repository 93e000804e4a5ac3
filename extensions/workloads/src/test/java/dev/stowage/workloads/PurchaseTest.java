package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.scheduler.Work;
import java.util.List;
import org.junit.jupiter.api.Test;

class PurchaseTest {
  private final Cluster cluster = Cluster.of(List.of(machine("own", 4)));
  private final List<MachineType> types =
      List.of(MachineType.of(machine("small", 4), 1).withMax(1));

  @Test
  void freeRoomIsUsedFirstAndWhatIsLeftHasItsReason() {
    cluster.place(work("there", 1).request(), "binpack").orThrow();

    Purchase purchase =
        Purchase.make(
            cluster, List.of(work("a", 3), work("b", 4), work("c", 4), work("huge", 9)), types);

    assertThat(purchase.machines()).containsOnlyKeys("new-small-1");
    assertThat(cluster.container("a").orElseThrow().machineId()).isEqualTo("own");
    assertThat(purchase.refused()).containsExactly("c", "huge");
    assertThat(purchase.unsuited())
        .extracting(Purchase.Unsuited::example, Purchase.Unsuited::code)
        .containsExactly(tuple("c", "max-reached"), tuple("huge", "insufficient-cpu"));
  }

  @Test
  void aMemberThatANewMachineWouldTakeAloneIsRefusedAsNotWithTheRest() {
    List<Work> gang = Work.builder(work("m", 4).request()).gang("g", 3).build().copies(3);

    Purchase purchase = Purchase.make(cluster, gang, types);

    assertThat(purchase.unsuited())
        .extracting(Purchase.Unsuited::containers, Purchase.Unsuited::type, Purchase.Unsuited::code)
        .containsExactly(tuple(3, "small", "not-with-the-rest"));
    assertThat(purchase.unsuited().get(0).message()).startsWith("one would take it alone");
  }

  @Test
  void anUnknownPolicyIsBadInputAndChangesNothing() {
    List<Work> work =
        List.of(work("a", 1), Work.builder(work("b", 1).request()).policy("nope").build());

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Purchase.make(cluster, work, types))
        .withMessageContaining("nope");
    assertThat(cluster.snapshot().containers()).isEmpty();
  }

  @Test
  void aNameInUseOrAPartOfAGangIsBadInput() {
    cluster.place(work("there", 1).request(), "binpack").orThrow();
    List<Work> part = Work.builder(work("m", 1).request()).gang("g", 3).build().copies(2);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Purchase.make(cluster, List.of(work("there", 4)), types))
        .withMessageStartingWith("there: ");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Purchase.make(cluster, part, types))
        .withMessage("m-0: its gang has 3 members, and 2 were given");
  }

  @Test
  void nothingIsBoughtForAPartOfAGang() {
    Purchase purchase =
        Purchase.make(
            cluster, Work.builder(work("m", 4).request()).gang("g", 3).build().copies(3), types);

    assertThat(purchase.machines()).isEmpty();
    assertThat(purchase.refused()).hasSize(3);
  }

  @Test
  void containersKeepTheRequestsThatTheyCameWith() {
    List<Work> work =
        List.of(
            Work.builder(request("g0", 8).build()).gang("g", 2).gangWithin("zone").build(),
            Work.builder(request("g1", 8).build()).gang("g", 2).gangWithin("zone").build(),
            Work.builder(request("database", 8).label("app", "db").build())
                .preemptible(false)
                .build());

    Purchase purchase =
        Purchase.make(
            cluster,
            work,
            List.of(
                MachineType.of(machine("spot", 8, "zone=a"), 1).withSpot(true),
                MachineType.of(machine("steady", 8, "zone=b"), 2)));

    assertThat(purchase.machines()).containsOnlyKeys("new-spot-1", "new-spot-2", "new-steady-1");
    assertThat(cluster.container("database").orElseThrow().machineId()).isEqualTo("new-steady-1");
    assertThat(cluster.snapshot().containers())
        .extracting(Container::request)
        .containsExactlyInAnyOrderElementsOf(work.stream().map(Work::request).toList());
  }
}
