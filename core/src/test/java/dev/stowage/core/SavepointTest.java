package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SavepointTest {
  private final Cluster cluster = cluster(machine("m", 4, 9));

  @Test
  void aSearchCanTryOneStepAfterAnotherFromTheSamePoint() {
    cluster.place(request("small", 1, 1), "0");
    cluster.place(request("large", 3, 1), "0");

    Plan found =
        cluster.whatIf(
            whatIf -> {
              whatIf.addMachine(machine("spare", 1, 1));
              Snapshot atStart = cluster.snapshot();
              WhatIf.Savepoint start = whatIf.savepoint();
              for (String victim : List.of("small", "large")) {
                whatIf.rollBackTo(start);
                assertThat(cluster.snapshot()).isEqualTo(atStart);
                whatIf.stop(victim);
                assertThat(whatIf.place(request("new", 2, 1), "0").isAccepted())
                    .isEqualTo(victim.equals("large"));
              }
              return whatIf.pinned();
            });

    assertThat(cluster.commit(found).orThrow().containers())
        .extracting(Container::name)
        .containsExactly("large", "new");
    assertThat(cluster.container("small").orElseThrow().state()).isEqualTo(ContainerState.RUNNING);
    assertThat(cluster.machine("spare")).isPresent();
  }

  @Test
  void aSavepointThatWasRolledPastIsRefusedEvenIfTheSameStepIsMadeAgain() {
    Plan step = Plan.builder().addMachine(machine("spare", 1, 1)).build();

    Plan left =
        cluster.whatIf(
            whatIf -> {
              WhatIf.Savepoint start = whatIf.savepoint();
              whatIf.commit(step);
              WhatIf.Savepoint later = whatIf.savepoint();
              whatIf.rollBackTo(start);
              assertThatThrownBy(() -> whatIf.rollBackTo(later))
                  .hasMessageContaining("has been taken back");
              whatIf.commit(step);
              assertThatThrownBy(() -> whatIf.rollBackTo(later))
                  .hasMessageContaining("has been taken back");
              return whatIf.pinned();
            });

    assertThat(left).isEqualTo(step);
  }

  @Test
  void aSavepointBelongsToItsWhatIf() {
    WhatIf.Savepoint foreign = cluster.whatIf(WhatIf::savepoint);
    WhatIf ended = cluster.whatIf(whatIf -> whatIf);

    assertThatThrownBy(
            () ->
                cluster.whatIf(
                    whatIf -> {
                      whatIf.rollBackTo(foreign);
                      return true;
                    }))
        .hasMessageContaining("another what-if");
    assertThatThrownBy(ended::savepoint).hasMessageContaining("only inside the call");
  }
}
