package dev.stowage.core;

import static com.google.common.base.Preconditions.checkState;
import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.machineOf;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Fixtures.Custom;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyCallsTest {
  @ParameterizedTest
  @EnumSource(ScoreScope.class)
  void aPolicyThatThrowsIsNamedAndFailsOnlyItsOwnCall(ScoreScope scope) {
    AtomicBoolean broken = new AtomicBoolean();
    Cluster cluster =
        cluster(
            () ->
                new Custom(
                    scope,
                    (request, machine) -> machine.free().milliCpu() / (broken.get() ? 0 : 1)),
            machine("a", 9, 9),
            machine("b", 9, 9));
    cluster.place(request("first", 1, 1), "custom");
    cluster.place(request("second", 1, 1), "custom");
    broken.set(true);
    Snapshot before = cluster.snapshot();

    assertThatThrownBy(
            () ->
                cluster.commit(
                    Plan.builder().stop("first").place(request("c", 1, 1), "custom").build()))
        .isInstanceOf(PolicyException.class)
        .hasMessageContainingAll("policy custom (id 100, ", "Custom", "by zero");

    assertThat(cluster.snapshot()).isEqualTo(before);
    assertThat(cluster.stop("second").isAccepted()).isTrue();
    broken.set(false);
    assertThat(machineOf(cluster.place(request("c", 1, 1), "custom"))).isEqualTo("b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPolicyThatCallsBackIsNamedEvenIfItHidesTheError(boolean hides) {
    AtomicReference<Cluster> cluster = new AtomicReference<>();
    Scorer meddler =
        (request, machine) -> {
          try {
            return cluster.get().stop("a").isAccepted() ? 1 : 0;
          } catch (IllegalStateException e) {
            checkState(hides, e);
            return 0;
          }
        };
    cluster.set(cluster(() -> new Custom(ScoreScope.ANYTHING, meddler), machine("m", 9, 9)));
    cluster.get().place(request("a", 1, 1), "0");
    Snapshot before = cluster.get().snapshot();

    assertThatThrownBy(() -> cluster.get().place(request("b", 1, 1), "custom"))
        .isInstanceOf(PolicyException.class)
        .hasMessageContainingAll("policy custom", "called back");
    assertThat(cluster.get().snapshot()).isEqualTo(before);
  }

  @Test
  void aPolicyCannotOversubscribeADevice() {
    Cluster cluster =
        cluster(
            () ->
                new Custom(ScoreScope.ANYTHING, (request, machine) -> 0) {
                  @Override
                  public List<Integer> chooseGpus(
                      RequestView request, MachineView machine, List<Integer> candidates) {
                    return List.of(1);
                  }
                },
            Machine.builder("m", Resources.ofUnits(9, 9)).gpus(2, "").build());
    Request request = Fixtures.small("a").gpus(GpuRequest.share(600)).build();

    assertThat(cluster.place(request, "custom").orThrow().container().devices()).containsExactly(1);
    assertThatThrownBy(() -> cluster.place(request.named("b"), "custom"))
        .hasMessageContaining("chose devices [1] for b, which needs 1 of [0]");
  }

  @ParameterizedTest
  @EnumSource(ScoreScope.class)
  void aLearnerHearsOnlyOfRealRequestsAndItsNewScoresAreUsed(ScoreScope scope) {
    Cluster cluster = cluster(() -> new Counter(scope), machine("0", 9, 9), machine("1", 9, 9));
    Plan pinned =
        cluster.trial(Plan.builder().place(request("pinned", 1, 1), "custom").build()).pinned();
    cluster.explain(request("asked", 1, 1), "custom");
    cluster.preview(List.of(request("asked", 1, 1)), "custom");
    cluster.copiesThatFit(request("asked", 1, 1), "custom", 5);
    assertThat(cluster.savePolicyState("custom").orElseThrow()).containsExactly(0);

    assertThat(
            Stream.of("a", "b", "c", "d")
                .map(name -> machineOf(cluster.place(request(name, 1, 1), "custom"))))
        .containsExactly("0", "1", "0", "1");
    cluster.place(request("refused", 99, 1), "custom");
    cluster.commit(pinned);
    assertThat(cluster.savePolicyState("custom").orElseThrow()).containsExactly(6);

    assertThat(machineOf(cluster.preview(List.of(request("e", 1, 1)), "custom").get(0)))
        .isEqualTo("0");
    cluster.restorePolicyState("custom", new byte[] {1});
    assertThat(machineOf(cluster.place(request("e", 1, 1), "custom"))).isEqualTo("1");
    assertThat(cluster.savePolicyState("binpack")).isEmpty();
  }

  @Test
  void aLessonIsTakenBackWithItsCommit() {
    Cluster.Builder builder =
        Cluster.builder()
            .policies(Policies.discover().with(() -> new Counter(ScoreScope.MACHINE)))
            .machines(List.of(machine("0", 9, 9)));
    Plan place = Plan.builder().place(request("a", 1, 1), "custom").build();
    Cluster grouped = builder.build();
    Cluster journalled =
        builder
            .journal(
                changes -> {
                  throw new IllegalStateException("disk full");
                })
            .build();

    assertThatThrownBy(
            () ->
                grouped.commitAll(
                    List.of(place, Plan.builder().place(request("b", 1, 1), "gone").build())))
        .hasMessageContaining("gone");
    assertThatThrownBy(() -> journalled.commit(place)).hasMessage("disk full");

    assertThat(List.of(grouped, journalled))
        .allSatisfy(
            each -> assertThat(each.savePolicyState("custom").orElseThrow()).containsExactly(0));
  }

  @Test
  void aPinnedPlanIsStillSubjectToTheVeto() {
    Cluster cluster =
        cluster(
            () ->
                new Custom(ScoreScope.ANYTHING, (request, machine) -> 0) {
                  @Override
                  public Optional<String> veto(RequestView request, MachineView machine) {
                    return Optional.of("is taken").filter(unused -> machine.containerCount() > 0);
                  }
                },
            machine("m", 9, 9));
    Plan plan = cluster.trial(Plan.builder().place(request("a", 1, 1), "custom").build()).pinned();
    cluster.place(request("rival", 1, 1), "custom");
    assertThat(Fixtures.codes(cluster.commit(plan))).containsExactly("policy-veto");
  }

  @ParameterizedTest
  @EnumSource(ScoreScope.class)
  void aScoreThatWouldThrowOnAnInfeasibleMachineFailsNothing(ScoreScope scope) {
    Cluster cluster =
        cluster(
            () -> new Custom(scope, (request, machine) -> 1000 / machine.capacity().milliCpu()),
            machine("bare", 0, 0),
            machine("m", 9, 9));
    assertThat(
            Stream.of("a", "b", "c")
                .map(name -> machineOf(cluster.place(request(name, 1, 1), "custom"))))
        .containsOnly("m");
  }

  /** Prefers machine "0" after an even number of requests, and "1" after an odd one. */
  private static final class Counter extends Custom implements LearningPolicy {
    private byte seen;

    Counter(ScoreScope scope) {
      super(scope, null);
    }

    @Override
    public long score(RequestView request, MachineView machine) {
      return Integer.parseInt(machine.id()) == seen % 2 ? 1 : 0;
    }

    @Override
    public boolean learn(RequestView request) {
      seen++;
      return true;
    }

    @Override
    public byte[] saveState() {
      return new byte[] {seen};
    }

    @Override
    public void restoreState(byte[] state) {
      seen = state[0];
    }
  }
}
