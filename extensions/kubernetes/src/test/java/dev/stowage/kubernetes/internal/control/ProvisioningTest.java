package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.kubernetes.internal.translate.Mount;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link FakeKube} checks at each bind that the pod's claims are bound within its node's reach. */
class ProvisioningTest {
  private static final Duration MOMENT = ofMillis(500);

  private final FakeKube kube = new FakeKube();
  private final FakeStorage storage = kube.storage;

  private void add(String name, int cpus, String className) {
    storage.addClaim(name, className);
    kube.add(name, cpus, pod -> pod.withClaim(name));
  }

  private void serveAll() {
    do {
      kube.pass(MOMENT);
    } while (storage.serve());
  }

  /** One node, whose room is kept for a and wanted by b. */
  private void keepRoomForA() {
    kube.putNode("n", 2);
    add("a", 2, "made");
    kube.pass(MOMENT);
    kube.add("b", 2);
    kube.pass(ofSeconds(6));
  }

  @Test
  void roomIsKeptWhileAVolumeIsMade() {
    keepRoomForA();
    assertThat(storage.selectedNode("a")).isEqualTo("n");
    assertThat(kube.fate("a"))
        .isEqualTo("volume-binding: its claim ns/a waits for a volume to be made for n");
    assertThat(kube.pods.get("a").nominated).isEqualTo("n");
    assertThat(kube.fate("b")).startsWith("no-room");

    serveAll();
    assertThat(kube.fate("a")).isEqualTo("n");
  }

  @Test
  void aProvisionerThatGivesUpFreesTheRoom() {
    keepRoomForA();
    storage.giveUp("a");
    kube.pass(MOMENT);
    assertThat(kube.fate("b")).isEqualTo("n");
    assertThat(kube.fate("a")).startsWith("volume-failed: its claim ns/a got no volume for n");
    assertThat(kube.pods.get("a").nominated).isEmpty();

    kube.putNode("m", 2);
    kube.pass(ofSeconds(2));
    serveAll();
    assertThat(kube.fate("a")).isEqualTo("m");
  }

  @Test
  void aZoneInWhichNoVolumeCanBeMadeIsLeftAndTriedAgainIfNothingElseWillDo() {
    IntStream.range(0, 20).forEach(i -> kube.putNode("a" + i, 2));
    kube.putNode("b", 8);
    add("p", 1, "made");
    List<String> tried = new ArrayList<>();
    for (int second = 0; second < 120 && tried.size() < 4; second++) {
      kube.pass(ofSeconds(1));
      if (!storage.selectedNode("p").isEmpty()) {
        tried.add(storage.selectedNode("p"));
        storage.giveUp("p");
      }
    }
    assertThat(tried).containsExactly("a0", "a1", "b", "a0");
  }

  @Test
  void aLateProvisionerFreesTheRoomUntilItDelivers() {
    keepRoomForA();
    kube.pass(FakeKube.VOLUME_TIMEOUT);
    assertThat(kube.fate("b")).isEqualTo("n");
    assertThat(kube.fate("a")).startsWith("volume-late: its room was freed after 60 s");

    kube.delete("b");
    kube.pass(ofMinutes(5));
    kube.add("c", 2);
    kube.pass(MOMENT);
    assertThat(kube.fate("c")).isEqualTo("n");
    kube.delete("c");
    serveAll();
    assertThat(kube.fate("a")).isEqualTo("n");
  }

  @Test
  void aWriteThatIsRefusedFreesTheRoomAndSaysWhy() {
    kube.putNode("n", 2);
    add("a", 2, "made");
    kube.add("b", 2);
    kube.step();
    kube.take("ask", "a").then().accept(new Reply(Reply.Kind.REFUSED, "a webhook says no"));
    kube.pass(ofMillis(1500));
    assertThat(kube.fate("b")).isEqualTo("n");
    assertThat(kube.fate("a")).startsWith("volume-failed").endsWith("a webhook says no");
  }

  @Test
  void aVolumeThatIsMadeElsewhereIsFollowed() {
    keepRoomForA();
    kube.putNode("m", 1);
    kube.pass(MOMENT);
    kube.delete("b");
    storage.provision("a", "m");
    kube.putNode("m", 2);
    kube.pass(ofSeconds(2));
    assertThat(kube.fate("a")).isEqualTo("m");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewLeaderGoesOnWithTheSelectedNodeUnlessThatHasGone(boolean gone) {
    keepRoomForA();
    kube.delete("b");
    kube.putNode("m", 2);
    if (gone) {
      kube.deleteNode("n");
    }
    kube.restart();
    serveAll();
    assertThat(kube.fate("a")).isEqualTo(gone ? "m" : "n");
  }

  @Test
  void podsOfOneRoundKeepToAttachLimits() {
    for (String node : List.of("m", "n")) {
      kube.putNode(node, 100);
      storage.limit(node, 3);
    }
    IntStream.range(0, 7).forEach(i -> add("p" + i, 1, "made"));
    serveAll();
    assertThat(kube.free("m") + kube.free("n")).isEqualTo(194);
    assertThat(kube.fate("p6")).contains("2 volume-attach-limit");

    kube.delete("p0");
    serveAll();
    assertThat(kube.fate("p6")).isEqualTo("m");
  }

  @Test
  void podsThatShareAClaimGoTogether() {
    kube.putNode("m", 2);
    kube.putNode("n", 4);
    add("a", 1, "made");
    kube.add("b", 1, pod -> pod.withClaim("a"));
    kube.add("c", 1, pod -> pod.withClaim("a"));
    serveAll();
    assertThat(List.of(kube.fate("a"), kube.fate("b"))).containsOnly("m");
    assertThat(kube.fate("c")).startsWith("no-room");
  }

  @Test
  void aGangIsSpreadOverItsLocalVolumesAndBoundOnlyOnceAllAreReady() {
    for (String name : List.of("a", "b", "c")) {
      kube.putNode("n" + name, 10);
      storage.addVolume("disk-" + name, "local", "n" + name);
      storage.addClaim(name, "local");
      kube.add(name, 1, pod -> pod.withClaim(name).inGang("g", 4));
    }
    kube.add("launcher", 1, pod -> pod.inGang("g", 4));
    kube.add("spare", 1, pod -> pod.inGang("g", 4));
    kube.pass(ofSeconds(6));
    assertThat(kube.writes).noneMatch(write -> write.startsWith("bind"));
    assertThat(kube.fate("launcher"))
        .isEqualTo("volume-binding: the rest of its gang waits for volumes");

    serveAll();
    assertThat(Stream.of("a", "b", "c").map(kube::fate))
        .containsExactlyInAnyOrder("na", "nb", "nc");
    assertThat(kube.pods.get("launcher").node).isNotEmpty();
  }

  @Test
  void aHigherPriorityTakesKeptRoomWithNoEviction() {
    keepRoomForA();
    kube.add("high", 2, pod -> pod.priority = 9);
    serveAll();
    assertThat(kube.fate("high")).isEqualTo("n");
    assertThat(kube.writes).noneMatch(write -> write.startsWith("evict"));
  }

  @Test
  void aStaleEphemeralClaimIsNotUsed() {
    kube.putNode("n", 2);
    storage.addClaim("a-scratch", "made");
    kube.add(
        "a",
        1,
        pod -> pod.mounts.add(new Mount.OfClaim("ns/a-scratch", new PersistentVolumeClaimSpec())));
    serveAll();
    assertThat(kube.fate("a"))
        .isEqualTo("volume-binding: its claim ns/a-scratch has not been made for it yet");
  }

  @Test
  void withoutThePermissionsOnlyPodsWithVolumesWait() {
    kube.unseen.add(new Observation.OfStorageSight("needs permissions"));
    keepRoomForA();
    assertThat(kube.fate("a")).startsWith("unsupported: its volume claim a needs permissions");
    assertThat(kube.fate("b")).isEqualTo("n");
  }
}
