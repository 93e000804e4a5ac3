package dev.stowage.scheduler;

import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpuQuota;
import static dev.stowage.scheduler.Host.cpus;
import static dev.stowage.scheduler.Host.limited;
import static dev.stowage.scheduler.Host.queue;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpectedStartTest {
  private static String expected(Host host, String name) {
    WorkStatus.Wait wait = host.status(name).waiting().orElseThrow();
    return wait.expectedStartCode()
        + wait.expectedStart().map(time -> " " + time.getEpochSecond()).orElse("");
  }

  @Test
  void eachJobIsExpectedInTheFirstSlotThatThoseBeforeItLeave() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("running", 6, 100));
    host.submit(
        limited("a", 8, 50), limited("b", 6, 200), limited("c", 2, 300), limited("d", 4, 10));
    assertThat(Stream.of("a", "b", "c", "d").map(name -> expected(host, name)))
        .containsExactly("booked 100", "estimated 150", "estimated 150", "estimated 350");
    host.finishAt(40, "running");
    assertThat(expected(host, "d")).isEqualTo("estimated 290");
  }

  @Test
  void aCeilingCountsAsAMachineDoes() {
    Host host = new Host(List.of(queue("q").ceiling(cpuQuota(4))), cpus("m", 64));
    host.submit(
        limited("running", 4, 100), limited("a", 4, 50), limited("b", 4, 50), cpu("never", 5));
    assertThat(Stream.of("a", "b", "never").map(name -> expected(host, name)))
        .containsExactly("estimated 100", "estimated 150", "cannot-start");
  }

  @Test
  void whatIsNotKnownIsSaidWithItsCause() {
    Host host = new Host(cpus("m", 8));
    host.submit(limited("running", 8, 100));
    host.submit(
        cpu("endless", 8), limited("behind", 8, 1), cpu("huge", 9), cpu("half", 1).gang("g", 2));
    host.submit(100, limited("many", 8, 1));
    assertThat(
            Stream.of("endless", "behind", "huge", "half", "many-99")
                .map(name -> expected(host, name)))
        .containsExactly(
            "booked 100", "no-known-end", "cannot-start", "cannot-start", "too-far-back");
    host.passTo(101);
    assertThat(expected(host, "endless")).isEqualTo("no-known-end");
  }
}
