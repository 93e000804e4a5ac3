package dev.stowage.scheduler;

import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Machine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalityTest {
  private final Host host =
      new Host(
          options -> options.localityWaits(ofSeconds(5), ofSeconds(10)),
          racked("a1", "a"),
          racked("a2", "a"),
          racked("b1", "b"));

  private static Machine racked(String id, String rack) {
    return cpus(id, 1).toBuilder().label("rack", rack).build();
  }

  @Test
  void itWaitsForTheMachineThenTheRackThenGoesAnywhere() {
    host.submit(3, cpu("t", 1).preferMachines(List.of("a2")));
    assertThat(host.where("t-1")).isEqualTo("locality");

    host.passTo(100);

    assertThat(Stream.of("t-0", "t-1", "t-2").map(host::where)).containsExactly("a2", "a1", "b1");
    assertThat(host.seconds(STARTED)).containsExactly(0.0, 5.0, 15.0);
  }

  @Test
  void itTakesTheMachineOrTheRackAsSoonAsThatFrees() {
    host.submit(cpu("x", 1), cpu("y", 1));
    host.submit(2, cpu("t", 1).preferMachines(List.of("a2")));
    host.passTo(2);
    host.finish("y");
    host.passTo(7);
    host.finish("x");

    assertThat(Stream.of("t-0", "t-1").map(host::where)).containsExactly("a2", "a1");
  }

  @Test
  void thereIsNoWaitForAMachineThatDoesNotExist() {
    host.submit(cpu("t", 1).preferMachines(List.of("gone")));

    assertThat(host.where("t")).isEqualTo("a1");
  }
}
