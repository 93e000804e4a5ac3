package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import org.junit.jupiter.api.Test;

class WhatIfTest {
  private final Cluster cluster = cluster(machine("m1", 4, 9), machine("m2", 2, 9));

  @Test
  void stepsSeeEachOtherAndOnlyTheAcceptedArePinned() {
    cluster.placeOn(request("old", 3, 1), "m1");
    Snapshot before = cluster.snapshot();

    Plan plan =
        cluster.whatIf(
            whatIf -> {
              Plan tooMuch = Plan.builder().stop("old").place(request("huge", 5, 1), "0").build();
              assertThat(whatIf.commit(tooMuch).isAccepted()).isFalse();
              assertThat(whatIf.place(request("new", 4, 1), "0").isAccepted()).isFalse();
              whatIf.stop("old").orThrow();
              whatIf.place(request("new", 4, 1), "0").orThrow();
              assertThat(cluster.container("new")).isPresent();
              return whatIf.pinned();
            });

    assertThat(cluster.snapshot()).isEqualTo(before);
    assertThat(cluster.commit(plan).orThrow().containers())
        .extracting(Container::name, Container::state)
        .containsExactly(
            tuple("old", ContainerState.STOPPED), tuple("new", ContainerState.RUNNING));
  }

  @Test
  void aPlanThatThrowsLeavesTheWhatIfAsItWas() {
    Plan broken =
        Plan.builder()
            .placeOn(request("a", 1, 1), "m1")
            .place(request("b", 1, 1), "nobody")
            .build();

    Plan pinned =
        cluster.whatIf(
            whatIf -> {
              assertThatIllegalArgumentException().isThrownBy(() -> whatIf.commit(broken));
              assertThat(cluster.container("a")).isEmpty();
              return whatIf.pinned();
            });

    assertThat(cluster.commit(pinned).orThrow().containers()).isEmpty();
  }

  @Test
  void realChangesAreRefusedInside() {
    assertThatIllegalStateException()
        .isThrownBy(() -> cluster.whatIf(whatIf -> cluster.cordon("m1")))
        .withMessageContaining("inside a what-if");
    assertThat(cluster.cordon("m1").isAccepted()).isTrue();
  }

  @Test
  void itCannotBeUsedAfterwardsNorInsideAnother() {
    WhatIf leaked = cluster.whatIf(whatIf -> whatIf);

    assertThatIllegalStateException().isThrownBy(() -> leaked.cordon("m1"));
    assertThatIllegalStateException()
        .isThrownBy(() -> cluster.whatIf(outer -> cluster.whatIf(inner -> outer.cordon("m1"))));
    assertThat(cluster.machine("m1").orElseThrow().cordoned()).isFalse();
  }
}
