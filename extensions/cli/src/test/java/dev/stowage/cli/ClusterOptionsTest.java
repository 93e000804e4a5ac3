package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.cli.input.ClusterOptions;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ClusterOptionsTest {
  private record Twin(int id, String name) implements PlacementPolicy {
    @Override
    public long score(RequestView request, MachineView machine) {
      return 0;
    }
  }

  @Test
  void policiesThatShareANameGoByTheirIds() {
    Policies policies =
        Policies.discover().with(() -> new Twin(100, "twin")).with(() -> new Twin(101, "twin"));

    Map<String, Supplier<Cluster.Builder>> builders =
        new ClusterOptions().builders(policies, List.of("100", "101", "2"));

    assertThat(builders.keySet()).containsExactly("100", "101", "binpack");
    builders.forEach(
        (policy, builder) -> {
          Cluster cluster =
              builder.get().machines(List.of(Machine.of("m", Resources.NONE))).build();
          assertThat(cluster.place(Request.of("c", Resources.NONE), policy).isAccepted()).isTrue();
        });
  }
}
