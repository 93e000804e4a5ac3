package dev.stowage.cli;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code stowage kube} on a real API server, while things break. */
class KubeFailureIT extends KubeFixture {
  private static final String SLOWLY = "--qps=30";

  private static void awaitMidWork(KubeProcess scheduler) {
    await().atMost(ofSeconds(90)).pollInterval(ofMillis(20)).until(() -> scheduler.binds() >= 10);
    assertThat(scheduler.binds()).isLessThan(90);
  }

  private KubeProcess standBy(Object... options) throws IOException {
    KubeProcess standby = schedule(options);
    eventually(() -> assertThat(standby.log()).contains("standing by"));
    return standby;
  }

  @Test
  void afterKillNineANewProcessFinishesTheWork() throws IOException {
    crowd();
    KubeProcess first = schedule(SLOWLY);
    awaitMidWork(first);

    first.close();
    KubeProcess second = schedule();

    expectSettled();
    assertThat(second.binds()).isPositive();
  }

  @Test
  void aStandbyTakesOverFromAFrozenLeaderWhichThenBindsNothing() throws Exception {
    KubeProcess leader = schedule(SLOWLY);
    eventually(() -> assertThat(leader.log()).contains("scheduling for stowage"));
    KubeProcess standby = standBy("--qps=1000");
    leader.signal("STOP");
    crowd();

    eventually(() -> assertThat(standby.binds()).isPositive());

    leader.signal("CONT");

    eventually(() -> assertThat(leader.log()).contains("no longer leading", "standing by"));
    expectSettled();
    assertThat(leader.binds()).isZero();
  }

  @Test
  void aStandbyTakesOverInMidWork() throws Exception {
    crowd();
    KubeProcess leader = schedule("--qps=3");
    eventually(() -> assertThat(leader.binds()).isPositive());
    KubeProcess standby = standBy();

    leader.signal("TERM");

    assertThat(leader.status()).isZero();
    expectSettled();
    assertThat(standby.binds()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void itRidesOutARestartOfTheApiServer(int secondsDown) throws Exception {
    crowd();
    // A lease that outlasts the short restart, and not the long one.
    KubeProcess scheduler = schedule(SLOWLY, "--lease-duration=" + (secondsDown == 0 ? 30 : 5));
    awaitMidWork(scheduler);

    plane.killApiServer();
    Thread.sleep(1000L * secondsDown);
    plane.startApiServer();

    expectSettled();
    assertThat(scheduler.log())
        .contains("pausing", secondsDown == 0 ? "watching pods again" : "no longer leading");
  }

  @Test
  void aNodeThatIsMadeAgainStillCountsItsPods() throws IOException {
    crowd();
    KubeProcess scheduler = schedule(SLOWLY);
    awaitMidWork(scheduler);

    admin().call("DELETE", "/api/v1/nodes/n0", null);
    admin().call("DELETE", "/api/v1/nodes/n5", null);
    eventually(() -> assertThat(scheduler.binds()).isGreaterThan(50));
    admin().addNode("n0", "8", "z");
    admin().addNode("n5", "9", "z");

    expectSettled();
  }

  @Test
  void itSurvivesThrottlingLostRepliesAndExpiredWatches() throws IOException {
    crowd();
    try (FaultyProxy proxy = new FaultyProxy(plane)) {
      scheduleWith(plane.kubeconfig(proxy.url(), token));

      expectSettled();
      assertThat(proxy.faults.elementSet()).containsExactlyInAnyOrder(FaultyProxy.Fault.values());
    }
  }
}
