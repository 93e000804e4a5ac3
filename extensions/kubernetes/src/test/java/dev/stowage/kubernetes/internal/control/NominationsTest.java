package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NominationsTest {
  private static final Duration MOMENT = ofMillis(500);

  private final FakeKube kube = new FakeKube();

  private FakeKube.Pod nominate(int cpus) {
    kube.putNode("n", 4);
    return kube.add(
        "theirs",
        cpus,
        pod -> {
          pod.scheduler = "other";
          pod.priority = 5;
          pod.nominated = "n";
          pod.labels.put("app", "db");
        });
  }

  @ParameterizedTest
  @CsvSource({"4, 2, no-room", "5, 2, no-room", "6, 2, n", "4, 1, n"})
  void onlyAHigherPriorityTakesANominatedPodsRoom(int priority, int cpus, String fate) {
    nominate(3);
    kube.add("ours", cpus, pod -> pod.priority = priority);
    kube.pass(MOMENT);
    assertThat(kube.fate("ours")).startsWith(fate);
  }

  @Test
  void aHigherPriorityLeavesItAloneIfThereIsOtherRoomAndEvictsNobodyIfNot() {
    nominate(3);
    kube.putNode("o", 2);
    kube.putNode("p", 2);
    kube.add("low", 2, pod -> pod.node = "p");
    kube.add("a", 2, pod -> pod.priority = 9);
    kube.add("b", 2, pod -> pod.priority = 9);
    kube.add("small", 1);
    kube.pass(MOMENT);
    assertThat(List.of(kube.fate("a"), kube.fate("b"))).containsExactly("o", "n");
    assertThat(kube.writes).doesNotContain("evict low");
  }

  @Test
  void theRoomIsFreeOnceTheNominationIsWithdrawn() {
    FakeKube.Pod theirs = nominate(4);
    kube.add("ours", 1);
    kube.pass(MOMENT);
    assertThat(kube.fate("ours"))
        .endsWith("Room is kept for pods that another scheduler has nominated");

    theirs.nominated = "";
    kube.changed(theirs);
    kube.pass(MOMENT);
    assertThat(kube.fate("ours")).isEqualTo("n");
  }

  @Test
  void aNominatedPodMeetsNoAffinityUntilItIsBound() {
    FakeKube.Pod theirs = nominate(1);
    kube.add(
        "ours",
        1,
        pod ->
            pod.rules =
                request ->
                    request.affinity(Affinity.with(Selector.is("app", "db"), Keys.HOSTNAME)));
    kube.pass(MOMENT);
    assertThat(kube.fate("ours")).contains("1 nomination");

    theirs.node = "n";
    kube.changed(theirs);
    kube.pass(ofSeconds(11));
    assertThat(kube.fate("ours")).isEqualTo("n");
  }

  @ParameterizedTest
  @CsvSource({"false, n", "true, ''"})
  void aPreemptorIsNominatedOnceItsVictimIsGoing(boolean guarded, String nominated) {
    kube.putNode("n", 4);
    kube.add(
        "low",
        4,
        pod -> {
          pod.node = "n";
          pod.guarded = guarded;
        });
    FakeKube.Pod high = kube.add("high", 4, pod -> pod.priority = 9);
    kube.pass(MOMENT);
    assertThat(high.nominated).isEqualTo(nominated);

    kube.deleteNode("n");
    kube.pass(ofSeconds(11));
    assertThat(high.nominated).isEmpty();
  }
}
