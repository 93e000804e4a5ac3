package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.stowage.core.Request;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IsolationTest {
  @Test
  void aSoleTenantSharesNoMachineInEitherDirection() {
    Host host =
        new Host(
            List.of(queue("bank").soleTenant(true), queue("other")), cpus("a", 8), cpus("b", 8));
    host.submit(cpu("o1", 1).queue("other"));
    host.submit(cpu("b1", 1).queue("bank"), cpu("b2", 1).queue("bank"));
    assertThat(Stream.of("o1", "b1", "b2").map(host::where)).containsExactly("a", "b", "b");
    host.submit(
        Work.builder(
                Request.builder("o0", Resources.ofUnits(0, 0))
                    .label("@tenant", "bank")
                    .require(Selector.is(MachineView.ID_KEY, "b"))
                    .build())
            .queue("other"));
    assertThat(host.status("o0").container()).isEmpty();
    host.scheduler.cancel("o0");
    host.submit(cpu("o2", 7).queue("other"), cpu("o3", 2).queue("other"));
    assertThat(host.status("o3").container()).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> host.scheduler.reconfigure(Host.specs(List.of(queue("bank"), queue("other")))))
        .withMessageContaining("sole tenant");
    host.finish("b1", "b2");
    assertThat(host.where("o3")).isEqualTo("b");
  }

  @Test
  void aSoleTenantClearsAWholeMachineForItsGuarantee() {
    Host host =
        new Host(
            options ->
                options
                    .preemptionRate(100)
                    .queues(
                        Host.specs(
                            List.of(
                                queue("bank").soleTenant(true).guarantee(Quota.percent(100)),
                                queue("other")))),
            cpus("a", 8));
    host.submit(3, cpu("o", 1).queue("other"));
    host.submit(cpu("b", 1).queue("bank"));
    host.passTo(60);
    assertThat(host.where("b")).isEqualTo("a");
    assertThat(host.cluster.machine("a").orElseThrow().containerCount()).isEqualTo(1);
  }

  @Test
  void onlyWorkThatCanBeEvictedGoesOnSpotMachines() {
    Host host =
        new Host(
            options -> options.spotMachines(true),
            cpus("spot", 8).toBuilder().label(Scheduler.SPOT_LABEL, "true").build());
    host.submit(cpu("batch", 1), cpu("database", 1).preemptible(false));
    assertThat(Stream.of("batch", "database").map(host::where))
        .containsExactly("spot", "never-fits");
  }
}
