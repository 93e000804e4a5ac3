package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkState;
import static dev.stowage.scheduler.Event.Kind.FINISHED;
import static dev.stowage.scheduler.Event.Kind.POLICY_FAILED;
import static dev.stowage.scheduler.Event.Kind.REJECTED;
import static dev.stowage.scheduler.Event.Kind.STARTED;
import static dev.stowage.scheduler.Host.cpu;
import static dev.stowage.scheduler.Host.cpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.WeightedPolicy;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingTest {
  @Test
  void workWaitsByPriorityThenArrivalAndSaysWhere() {
    Host host = new Host(options -> options.preemption(false), cpus("m", 2));
    host.submit(cpu("first", 2));
    host.submit(cpu("low", 2), cpu("high", 1).priority(5), cpu("later", 2));

    assertThat(
            Stream.of("high", "low", "later")
                .map(name -> host.status(name).waiting().orElseThrow().position()))
        .containsExactly(1, 2, 3);
    assertThat(host.where("low")).isEqualTo("no-room");

    host.finish("first");
    host.finish("high");
    host.finish("low");
    assertThat(host.subjects(STARTED)).containsExactly("first", "high", "low", "later");
  }

  @Test
  void workThatCanNeverFitBlocksNothingAndStartsWhenAMachineComes() {
    Host host = new Host(cpus("m", 4));
    host.submit(
        cpu("huge", 8).priority(9),
        cpu("a", 4).gang("g", 2),
        cpu("b", 4).gang("g", 2),
        cpu("small", 1));
    assertThat(Stream.of("huge", "a", "small").map(host::where))
        .containsExactly("never-fits", "never-fits", "m");

    host.cluster.addMachine(cpus("big", 8));
    host.passTo(0);

    assertThat(host.where("huge")).isEqualTo("big");
    assertThat(host.where("a")).isNotEqualTo("never-fits");
  }

  @Test
  void workDeliveredTwiceCountsOnce() {
    Host host = new Host();
    host.submit(cpu("T", 3));
    host.submit(cpu("T", 3));
    host.cluster.addMachine(cpus("m1", 4));
    host.cluster.addMachine(cpus("m2", 4));
    host.submit(cpu("T", 3), cpu("U", 4));

    assertThat(host.subjects(STARTED)).containsExactly("T", "U");
    assertThat(host.cluster.snapshot().machines())
        .extracting(machine -> machine.free().milliCpu())
        .containsExactly(1000L, 0L);
    assertThat(host.rejection(cpu("T", 1))).isEqualTo("name-in-use");
  }

  @Test
  void cancellingFreesRoomOrAPlaceInLine() {
    Host host = new Host(cpus("m", 1));
    host.submit(cpu("a", 1), cpu("b", 1), cpu("c", 1));

    assertThat(Stream.of("b", "a", "a").map(host.scheduler::cancel))
        .containsExactly(true, true, false);
    host.passTo(0);

    assertThat(host.subjects(STARTED)).containsExactly("a", "c");
    assertThat(host.cluster.snapshot().containers())
        .extracting(Container::name)
        .containsExactly("c");
  }

  @Test
  void aChangeCostsDecisionsOnlyForShapesThatItCouldHelp() {
    Host host = new Host(Machine.of("m", Resources.ofUnits(100, 100_000)));
    host.submit(100, cpu("running", 1));
    for (int i = 0; i < 1000; i++) {
      host.submit(3, Work.builder(Request.of("wide" + i, Resources.ofUnits(50, i))));
    }
    long before = host.scheduler.figures().decisions();

    host.finish("running-0");

    // The one decision is for the hold of the next in line.
    assertThat(host.scheduler.figures().decisions()).isEqualTo(before + 1);
  }

  @Test
  void affinityIsTriedAgainWhenItsPartnerArrivesOrItsRivalLeavesAnotherMachine() {
    Machine one = cpus("m1", 1).toBuilder().label("zone", "z").build();
    Machine two = cpus("m2", 8).toBuilder().label("zone", "z").build();
    Host host = new Host(one, two);
    Selector db = Selector.is("app", "db");
    host.cluster
        .placeOn(
            Request.builder("rival", Resources.ofUnits(1, 0))
                .affinity(Affinity.apartFrom(db, "zone"))
                .build(),
            "m1")
        .orThrow();
    host.submit(
        Work.builder(
            Request.builder("web", Resources.ofUnits(2, 0))
                .affinity(Affinity.with(db, "zone"))
                .build()),
        Work.builder(Request.builder("db", Resources.ofUnits(2, 0)).label("app", "db").build()));
    assertThat(host.subjects(STARTED)).isEmpty();

    host.cluster.stop("rival");
    host.passTo(0);

    assertThat(host.subjects(STARTED)).containsExactly("db", "web");
  }

  @Test
  void theHostsOwnChangesToTheClusterAreFollowed() {
    Host host = new Host(cpus("m", 4));
    host.cluster.cordon("m");
    host.submit(cpu("a", 4), cpu("b", 2), cpu("c", 2));
    host.cluster.uncordon("m");
    host.passTo(1);
    host.cluster.resize("a", Resources.ofUnits(2, 0));
    host.passTo(2);
    host.cluster.stop("a");
    host.passTo(3);

    assertThat(host.seconds(STARTED)).containsExactly(0.0, 1.0, 2.0);
    assertThat(host.subjects(FINISHED)).containsExactly("a");
    assertThat(host.figures("default").use()).isEqualTo(Resources.ofUnits(4, 0));
  }

  @Test
  void workWhoseNameIsTakenWhileItWaitsIsRejected() {
    Host host = new Host(cpus("m", 2));
    host.submit(cpu("a", 2), cpu("b", 1), cpu("c", 1));
    host.cluster.placeOn(Request.of("b", Resources.NONE), "m").orThrow();

    host.finish("a");

    assertThat(host.subjects(REJECTED)).containsExactly("b");
    assertThat(host.where("c")).isEqualTo("m");
  }

  @Test
  void anArrivalThatLiftsAVetoWakesTheWork() {
    Host host =
        new Host(
            options -> options,
            Cluster.builder()
                .policies(Policies.discover().with(Company::new))
                .machines(List.of(cpus("m", 4)))
                .build());
    host.submit(cpu("shy", 1).policy("company"));
    assertThat(host.where("shy")).isEqualTo("no-room");

    host.submit(cpu("first", 1));

    assertThat(host.where("shy")).isEqualTo("m");
  }

  @Test
  void aPolicyThatThrowsFailsOnlyItsOwnWork() {
    Policies policies = Policies.discover().with(Broken::new);
    Host host =
        new Host(
            options -> options,
            Cluster.builder().policies(policies).machines(List.of(cpus("m", 4))).build());

    host.submit(cpu("a", 1).policy("broken"), cpu("b", 1));

    assertThat(host.subjects(POLICY_FAILED)).containsExactly("a");
    assertThat(host.status("a").waiting().orElseThrow().message()).contains("out of order");
    assertThat(host.where("b")).isEqualTo("m");
  }

  @Test
  void workWhosePolicyThrowsWaitsOrIsRejectedAsPolicyFailed() {
    Policies policies = Policies.discover().with(BrokenVeto::new);
    Host host =
        new Host(
            options -> options.policy("broken"),
            Cluster.builder().policies(policies).machines(List.of(cpus("m", 4))).build());

    host.submit(cpu("waits", 1));
    Rejection rejection = host.scheduler.control().start(cpu("told", 1).build(), "m").orElseThrow();

    assertThat(host.where("waits")).isEqualTo("policy-failed");
    assertThat(rejection.code()).isEqualTo("policy-failed");
    assertThat(rejection.message()).contains("out of order");
    assertThat(host.scheduler.status("told")).isEmpty();
    assertThat(host.cluster.snapshot().containers()).isEmpty();
  }

  @Test
  void theRestOfAShapeIsTriedOnceTheWorkThatItsPolicyFailedOnIsCancelled() {
    Policies policies = Policies.discover().with(Broken::new);
    Host host =
        new Host(
            options -> options.policy("broken"),
            Cluster.builder().policies(policies).machines(List.of(cpus("m", 4))).build());
    host.submit(cpu("a", 1), cpu("b", 1));

    host.scheduler.cancel("a");
    host.scheduler.schedule();

    assertThat(host.subjects(POLICY_FAILED)).containsExactly("a", "b");
  }

  @Test
  void aRoundThatIsCutShortAsksToGoOnAndLetsUrgentWorkIn() {
    Host host = new Host(cpus("m", 9));
    assertThat(host.scheduler.submit(cpu("a", 1).build().copies(3))).isEmpty();

    host.scheduler.schedule(2);
    assertThat(host.scheduler.nextWake()).contains(Instant.EPOCH);
    host.submit(cpu("urgent", 1).priority(1));

    assertThat(host.subjects(STARTED)).containsExactly("a-0", "a-1", "urgent", "a-2");
    assertThat(host.scheduler.nextWake()).isEmpty();
  }

  @Test
  void aListenerThatThrowsLosesNoEvent() {
    Host host =
        new Host(
            options -> options.listener(event -> checkState(!event.subject().equals("a"), "deaf")),
            cpus("m", 4));

    assertThatIllegalStateException().isThrownBy(() -> host.submit(cpu("a", 1), cpu("b", 1)));
    host.passTo(0);

    assertThat(host.subjects(STARTED)).containsExactly("a", "b");
  }

  private static final class Broken implements PlacementPolicy {
    @Override
    public int id() {
      return 100;
    }

    @Override
    public String name() {
      return "broken";
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      throw new IllegalStateException("out of order");
    }
  }

  @Test
  void aMachineThatIsAddedInTheMiddleOfARoundCanBeUsed() {
    Cluster cluster = Cluster.of(List.of(cpus("m", 1)));
    boolean[] armed = {false};
    Cluster racing =
        (Cluster)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Cluster.class},
                (proxy, method, arguments) -> {
                  // As another thread would, after the scheduler has caught up and before it
                  // decides.
                  if (method.getName().equals("whatIf") && armed[0]) {
                    armed[0] = false;
                    cluster.dropMachine("m");
                    cluster.addMachine(cpus("m", 1));
                    cluster.addMachine(cpus("n", 1));
                  }
                  return method.invoke(cluster, arguments);
                });
    Host raced = new Host(options -> options, racing);
    armed[0] = true;

    raced.submit(2, cpu("g", 1).gang("g", 2));

    assertThat(raced.beat(cpus("m", 1)).starts()).hasSize(1);
    assertThat(raced.beat(cpus("n", 1)).starts()).hasSize(1);
    raced.finish("g-0", "g-1");
    assertThat(cluster.snapshot().containers()).isEmpty();
  }

  /** A start on a given machine asks for no score, so it is the veto that throws. */
  private static final class BrokenVeto extends WeightedPolicy {
    BrokenVeto() {
      super(
          100,
          "broken",
          filter(
              "is never known",
              (request, machine) -> {
                throw new IllegalStateException("out of order");
              }));
    }
  }

  private static final class Company extends WeightedPolicy {
    Company() {
      super(100, "company", filter("is empty", (request, machine) -> machine.containerCount() > 0));
    }
  }
}
