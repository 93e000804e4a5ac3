package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LedgerAuditTest {
  private static final Machine MACHINE =
      Machine.builder("m", Resources.ofUnits(4, 4)).gpus(2, "").maxContainers(2).build();

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of(Request.of("c", Resources.ofUnits(3, 0)), 2, "is over capacity, with -2 CPU"),
        Arguments.of(Request.of("c", Resources.NONE), 3, "is over its cap"),
        Arguments.of(
            Request.builder("c", Resources.NONE).port(HostPort.tcp(80)).build(),
            2,
            "binds port 80/tcp twice"),
        Arguments.of(
            Request.builder("c", Resources.NONE).gpus(GpuRequest.share(600)).build(),
            2,
            "oversubscribes GPU device 0"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void anAdoptedExcessBalancesButIsNotWithinCapacity(Request request, int copies, String message) {
    Cluster cluster = Cluster.of(List.of(MACHINE));
    for (int i = 0; i < copies; i++) {
      cluster.adopt(request.named("c" + i), "m", Collections.nCopies(request.gpus().devices(), 0));
    }
    LedgerAudit.assertBalanced(cluster.snapshot());
    assertThatThrownBy(() -> LedgerAudit.assertWithinCapacity(cluster.machine("m").orElseThrow()))
        .hasMessageContaining(message);
  }

  @Test
  void roomThatNoContainerAccountsForDoesNotBalance() {
    Cluster cluster = Cluster.of(List.of(MACHINE));
    cluster.place(Request.of("leak", Resources.ofUnits(1, 1)), "0");
    Snapshot real = cluster.snapshot();
    Snapshot leaky =
        (Snapshot)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Snapshot.class},
                (proxy, method, arguments) ->
                    method.getName().equals("containers")
                        ? List.of()
                        : method.invoke(real, arguments));
    assertThatThrownBy(() -> LedgerAudit.assertBalanced(leaky))
        .hasMessageContaining("machine m shows 3 CPU");
  }
}
