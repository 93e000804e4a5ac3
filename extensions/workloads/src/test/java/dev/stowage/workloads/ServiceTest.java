package dev.stowage.workloads;

import static dev.stowage.workloads.Host.machine;
import static dev.stowage.workloads.Host.request;
import static dev.stowage.workloads.Host.work;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.stowage.core.Cluster;
import dev.stowage.core.ContainerState;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceTest {
  private final Host host = new Host(machine("m", 40), machine("n", 40));

  private static Service.Builder web(String image, int replicas) {
    return Service.builder(Work.of(request("web", 1).image(image).build())).replicas(replicas);
  }

  private List<String> images() {
    return host.running.values().stream()
        .map(run -> run.container().request().images().get(0))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"28, 14", "45, 25", "55, 25", "44.9, 23", "55.1, 28", "0, 2", "1e12, 60"})
  void replicasFollowTheLoadInExactArithmetic(double load, int replicas) {
    host.apply(web("v1", 25).scaleOnLoad(2, 60, 50).build());

    host.workloads.reportLoad("web", load);
    host.pass(0);

    assertThat(host.running).hasSize(replicas);
  }

  @Test
  void aLoadReportedAgainWhileReplicasStartDoesNotCompound() {
    host.apply(web("v1", 4).scaleOnLoad(1, 60, 50).build());
    for (int i = 0; i < 3; i++) {
      host.workloads.reportLoad("web", 100);
      host.pass(1);
    }
    host.apply(web("v1", 4).scaleOnLoad(1, 70, 50).build());

    assertThat(host.running).hasSize(8);
  }

  @Test
  void aReplicaThatKeepsFailingComesBackEverMoreSlowlyUntilItHasBeenHealthy() {
    host.apply(web("v1", 1).build());
    List<Integer> pauses = new ArrayList<>();
    for (int failure = 0; failure < 8; failure++) {
      host.pass(failure == 7 ? 600 : 0);
      host.exit("web/1", false);
      int seconds = 0;
      for (; host.running.isEmpty(); seconds++) {
        host.pass(1);
      }
      pauses.add(seconds);
    }
    assertThat(pauses).containsExactly(10, 20, 40, 80, 160, 300, 300, 10);
  }

  @Test
  void theBackOffSetsTheFirstPauseAndTheLongest() {
    Host quick =
        new Host(
            Cluster.of(List.of(machine("m", 1))),
            options -> options,
            List.of(),
            builder -> builder.backOff(Duration.ofSeconds(3), Duration.ofSeconds(8)));
    quick.apply(web("v1", 1).build());

    for (int pause : List.of(3, 6, 8, 8)) {
      quick.exit("web/1", false);
      quick.pass(pause - 0.001);
      assertThat(quick.names()).as("just before %s s", pause).isEmpty();
      quick.pass(0.001);
      assertThat(quick.names()).as("after %s s", pause).containsExactly("web/1");
    }
  }

  @Test
  void replicasOfALostMachineComeBackAtOnceAndLateReportsAreIgnored() {
    host.apply(web("v1", 2).build());
    ContainerId lost = host.run("web/1").id();

    host.cluster.dropMachine("m");
    host.pass(0);
    host.workloads.exited(lost, false);
    host.pass(5);

    assertThat(host.machinesOf("web")).containsExactly("n", "n");
    assertThat(host.status("web").settled()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "2, 0", "3, 2"})
  void anUpdateUsesItsBudgetAndSurgeAndNoMore(int budget, int surge) {
    host.apply(web("v1", 10).build());
    host.workloads.apply(web("v2", 10).disruptionBudget(budget).surge(surge).build());
    IntSummaryStatistics ready = new IntSummaryStatistics();
    IntSummaryStatistics running = new IntSummaryStatistics();
    for (int second = 0; second < 60; second++) {
      host.pass(1);
      ready.accept(host.ready.size());
      running.accept(host.running.size());
    }
    assertThat(ready.getMin()).isEqualTo(10 - budget);
    assertThat(running.getMax()).isEqualTo(10 + surge);
    assertThat(images()).hasSize(10).containsOnly("v2");
  }

  @Test
  void aVersionThatNeverBecomesReadyStallsAndGoingBackKeepsTheOldReplicas() {
    host.apply(web("v1", 4).build());
    host.becomesReady = run -> run.container().request().images().contains("v1");
    host.apply(web("v2", 4).build());
    assertThat(images()).containsExactly("v1", "v1", "v1", "v2", "v2");

    host.apply(web("v1", 4).build());

    assertThat(host.names()).containsExactly("web/1", "web/2", "web/3", "web/7");
  }

  @Test
  void preemptionGetsOnlyWhatFailuresLeaveOfTheBudget() {
    Host full = new Host(machine("m", 4));
    full.apply(web("v1", 4).build());
    full.becomesReady = run -> false;
    full.exit("web/1", false);
    full.pass(10);

    full.submit(List.of(Work.builder(request("urgent", 2).build()).priority(1).build()));
    full.pass(3600);

    assertThat(full.ready).hasSize(3);
    assertThat(full.events).noneMatch(event -> event.kind() == Event.Kind.EVICTED);
  }

  @Test
  void aRuntimeThatThrowsFailsOneStart() {
    List<Run> tried = new ArrayList<>();
    Scheduler scheduler =
        Scheduler.builder(Cluster.of(List.of(machine("m", 1))), () -> Instant.EPOCH).build();
    Workloads workloads =
        Workloads.builder(
                scheduler,
                new ContainerRuntime() {
                  @Override
                  public void start(Run run) {
                    tried.add(run);
                    throw new IllegalStateException("no such image");
                  }

                  @Override
                  public void stop(Run run) {
                    tried.add(run);
                  }
                })
            .build();

    workloads.apply(web("v1", 1).build());
    workloads.reconcile();

    assertThat(tried).hasSize(1);
    assertThat(workloads.status("web").orElseThrow().lastProblem())
        .contains("web/1: it could not be started: no such image");
    assertThat(scheduler.cluster().snapshot().containers()).isEmpty();
    assertThat(workloads.nextWake()).contains(Instant.ofEpochSecond(10));
  }

  @Test
  void deletingAndApplyingAtOneInstantStartsAfresh() {
    host.apply(web("v1", 2).build());
    host.workloads.delete("web");
    host.apply(web("v2", 2).build());

    assertThat(images()).containsExactly("v2", "v2");
    assertThat(host.noticed(Notice.Kind.FAILED)).isEmpty();
  }

  @Test
  void whatCannotBeAppliedChangesNothing() {
    host.apply(web("v1", 1).build());
    Request request = request("web", 1).build();

    assertThatThrownBy(
            () ->
                host.workloads.apply(
                    Service.builder(Work.builder(request).queue("none").build()).build()))
        .hasMessageContaining("no queue none");
    assertThatThrownBy(
            () ->
                host.workloads.apply(
                    Service.builder(Work.builder(request).policy("none").build()).build()))
        .hasMessageContaining("none");
    assertThatThrownBy(
            () ->
                host.workloads.apply(BatchJob.builder("web").tasks(List.of(work("a", 1))).build()))
        .hasMessage("there is a service web; delete it first");
    assertThatThrownBy(() -> host.workloads.reportLoad("web", 1))
        .hasMessage("service web does not scale on load");
    host.pass(60);
    assertThat(host.calls).containsExactly("start web/1");
  }

  @Test
  void withNoGracePreemptionStillWaitsForEachReplacementToBeReady() {
    Host two =
        new Host(
            options -> options.gracePeriod(Duration.ZERO).preemptionRate(1000),
            List.of(),
            machine("m", 4, "fast=yes"),
            machine("n", 8));
    two.apply(web("v1", 4).build());
    two.beforeStop = run -> assertThat(two.ready).hasSize(4);

    two.submit(
        Work.builder(request("urgent", 1).require(Selector.has("fast")).build())
            .priority(1)
            .build()
            .copies(4));
    two.pass(60);

    assertThat(two.machinesOf("web")).containsExactly("n", "n", "n", "n");
  }

  @Test
  void aSchedulerThatItsHostHasWrappedWillDo() {
    Scheduler inner =
        Scheduler.builder(Cluster.of(List.of(machine("m", 4))), () -> Instant.EPOCH).build();
    Scheduler wrapped =
        Reflection.newProxy(
            Scheduler.class, (proxy, method, arguments) -> method.invoke(inner, arguments));
    Host runtime = new Host();
    Workloads workloads = Workloads.builder(wrapped, runtime).build();

    workloads.apply(Service.builder(work("web", 1)).replicas(2).build());
    workloads.reconcile();

    assertThat(runtime.names()).containsExactly("web/1", "web/2");
  }

  @Test
  void whereEvictionsAreConfirmedAReplicaIsStoppedOnceItsGraceIsOver() {
    Host confirming =
        new Host(options -> options.confirmEvictions(true), List.of(), machine("m", 4));
    confirming.apply(Service.builder(work("web", 4)).replicas(1).disruptionBudget(1).build());

    confirming.submit(List.of(Work.builder(work("urgent", 4).request()).priority(1).build()));
    confirming.pass(30);

    assertThat(confirming.calls).containsExactly("start web/1", "stop web/1");
    assertThat(confirming.cluster.container("urgent").orElseThrow().state())
        .isEqualTo(ContainerState.RUNNING);
  }

  @Test
  void aServiceAndAHostsApplicationCannotShareAName() {
    Host host = new Host(Host.machine("m", 8));
    List<Event> heard = new ArrayList<>();
    assertThat(host.scheduler.register(Application.of("web"), heard::add)).isEmpty();
    host.submit(List.of(Work.builder(Host.request("own", 1).build()).application("web").build()));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> host.apply(Service.builder(Host.work("web", 1)).build()))
        .withMessageContaining("the host has registered");
    assertThat(host.workloads.delete("web")).isFalse();
    host.apply(Service.builder(Host.work("api", 1)).build());

    assertThat(heard).map(Event::toString).containsExactly("STARTED own on m");
    assertThat(host.scheduler.register(Application.of("api"), heard::add))
        .map(Rejection::code)
        .contains("name-in-use");
  }

  @Test
  void closedWorkloadsLeaveTheirContainersAndRefuseCalls() {
    Host host = new Host(Host.machine("m", 8));
    host.apply(Service.builder(Host.work("api", 1)).build());

    host.workloads.close();

    assertThat(host.scheduler.status("api/1").orElseThrow().container()).isPresent();
    assertThatIllegalStateException()
        .isThrownBy(host.workloads::reconcile)
        .withMessageContaining("closed");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aListenerThatWouldWaitForAnotherThreadsCallThrowsInstead() {
    List<Throwable> failures = new ArrayList<>();
    Cluster cluster =
        Cluster.builder()
            .machines(List.of(Host.machine("m", 8)))
            .onListenerFailure(failures::add)
            .build();
    Host host = new Host(cluster, each -> each, List.of(), each -> each);
    host.apply(Service.builder(Host.work("api", 1)).build());
    cluster.addListener(changes -> host.workloads.names());
    host.beforeStop = run -> CompletableFuture.runAsync(() -> cluster.cordon("m")).join();

    host.workloads.delete("api");
    host.workloads.reconcile();

    assertThat(failures).singleElement().isInstanceOf(IllegalStateException.class);
  }
}
