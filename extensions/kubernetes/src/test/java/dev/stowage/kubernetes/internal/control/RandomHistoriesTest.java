package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.ContainerState;
import dev.stowage.kubernetes.internal.translate.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Watches lag, calls fail in every way, leaders change, and names are used again. {@link FakeKube}
 * checks each write as it lands.
 */
class RandomHistoriesTest {
  private final FakeKube kube = new FakeKube();

  /** Calls that were given up on, and will yet land. */
  private final List<FakeKube.Call> straggling = new ArrayList<>();

  private Random random;
  private boolean withVolumes;

  static IntStream seeds() {
    // In 723 a node goes just after a gang member's bind to it has failed.
    return IntStream.concat(
        IntStream.range(0, 20 * Integer.getInteger("stowage.scale", 1)), IntStream.of(723));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noNodeGoesOverCapacityAndInTheEndAllThatFitsIsBound(int seed) {
    random = new Random(seed * 7919L);
    IntStream.range(0, 4).forEach(this::putNode);
    withVolumes = seed % 2 == 0;
    for (int i = 0; withVolumes && i < 4; i++) {
      kube.storage.limit("n" + i, 3);
      kube.storage.addVolume("disk" + i, "local", "n" + i);
    }
    kube.add(
        "theirs",
        2,
        pod -> {
          pod.scheduler = "other";
          pod.node = "n1";
        });
    for (int step = 0; step < 500; step++) {
      changeTheCluster();
      deliverSome();
    }
    landStragglers();
    settle();

    assertThat(kube.writes).anyMatch(write -> write.startsWith("bind"));
    assertLedgerIsTrue();
    kube.pods.values().stream()
        .filter(pod -> pod.node.isEmpty())
        .forEach(this::assertWaitsWithCause);
  }

  private void putNode(int number) {
    kube.putNode("n" + number, 4 + 2 * number);
  }

  private void changeTheCluster() {
    String name = "p" + random.nextInt(24);
    int dice = random.nextInt(100);
    if (dice < 14) {
      kube.add(
          name,
          1 + random.nextInt(4),
          pod -> {
            pod.priority = random.nextInt(3);
            pod.guarded = random.nextInt(5) == 0;
            maybeMount(pod);
          });
    } else if (dice < 20) {
      String gang = "g" + random.nextInt(2);
      kube.add(
          gang + "-" + random.nextInt(4),
          2,
          pod -> {
            pod.inGang(gang, 3).priority = 1;
            if (gang.equals("g1")) {
              maybeMount(pod);
            }
          });
    } else if (dice < 26) {
      kube.delete(name);
    } else if (dice < 28) {
      kube.deleteNode("n" + random.nextInt(4));
    } else if (dice < 34) {
      putNode(random.nextInt(4));
    } else if (dice < 38 && kube.pods.containsKey(name)) {
      kube.pods.get(name).labels.put("touched", Integer.toString(dice));
      kube.changed(kube.pods.get(name));
    } else if (dice < 44) {
      deleteVictims();
    } else if (dice == 44) {
      landStragglers();
      kube.restart();
    } else if (dice < 60) {
      landStragglers();
      kube.now = kube.now.plusMillis(random.nextInt(4000));
    } else if (dice < 64) {
      kube.storage.serve();
    } else if (dice < 72 && kube.storage.hasClaim(name)) {
      kube.storage.giveUp(name);
    }
  }

  /** A pod that is made again has the same claim, as in a StatefulSet. */
  private void maybeMount(FakeKube.Pod pod) {
    if (withVolumes && random.nextBoolean()) {
      if (!kube.storage.hasClaim(pod.name)) {
        kube.storage.addClaim(pod.name, random.nextInt(4) == 0 ? "local" : "made");
      }
      pod.withClaim(pod.name);
    }
  }

  private boolean deleteVictims() {
    List<FakeKube.Pod> victims =
        kube.pods.values().stream().filter(pod -> pod.deadline != null).toList();
    victims.forEach(pod -> kube.delete(pod.name));
    return !victims.isEmpty();
  }

  private void landStragglers() {
    straggling.forEach(call -> call.land());
    straggling.clear();
  }

  private void deliverSome() {
    for (int i = random.nextInt(4); i > 0 && !kube.unseen.isEmpty(); i--) {
      kube.controller.observe(kube.unseen.remove());
    }
    for (int i = random.nextInt(3); i > 0 && !kube.unanswered.isEmpty(); i--) {
      FakeKube.Call call = kube.unanswered.remove(random.nextInt(kube.unanswered.size()));
      call.then().accept(answer(call));
    }
    if (random.nextInt(4) > 0) {
      kube.controller.step();
    }
  }

  private Reply answer(FakeKube.Call call) {
    int dice = random.nextInt(12);
    if (dice == 0) {
      straggling.add(call);
    }
    return switch (dice) {
      case 0, 1 -> new Reply(Reply.Kind.UNKNOWN, "no answer");
      case 2 -> new Reply(Reply.Kind.BUSY, "busy");
      case 3 -> new Reply(Reply.Kind.REFUSED, "no");
      default -> call.land();
    };
  }

  private void settle() {
    int rounds = 0;
    do {
      assertThat(rounds++).as("rounds of evictions").isLessThan(40);
      kube.pass(ofSeconds(40));
    } while (kube.storage.serve() || deleteVictims() || !staysQuiet());
  }

  private boolean staysQuiet() {
    kube.pass(ofMinutes(6));
    return !kube.storage.serve() && !deleteVictims();
  }

  private void assertLedgerIsTrue() {
    assertThat(
            kube.cluster.snapshot().containers().stream()
                .filter(each -> each.state() != ContainerState.HELD_AHEAD)
                .map(each -> each.name() + " " + each.machineId()))
        .containsExactlyInAnyOrderElementsOf(
            kube.pods.values().stream()
                .filter(pod -> kube.nodes.containsKey(pod.node))
                .map(pod -> "ns/" + pod.name + " " + pod.node)
                .toList());
  }

  private void assertWaitsWithCause(FakeKube.Pod pod) {
    assertThat(pod.told)
        .as(pod.name)
        .matches("(no-room|never-fits|gang-incomplete|preempting): .+");
    String gang = pod.labels.get(Keys.GANG);
    List<FakeKube.Pod> members =
        kube.pods.values().stream()
            .filter(each -> gang != null && gang.equals(each.labels.get(Keys.GANG)))
            .toList();
    long needed =
        gang == null
            ? 1
            : Math.max(1, 3 - members.stream().filter(each -> !each.node.isEmpty()).count());
    if (gang == null && !pod.mounts.isEmpty()) {
      assertThat(kube.nodes.keySet())
          .as("room for %s, told %s", pod.name, pod.told)
          .noneMatch(
              node ->
                  kube.free(node) >= pod.cpus
                      && kube.storage.couldServe(pod, node, kube.pods.values()));
    } else if (gang == null
        || (members.size() >= 3 && members.stream().allMatch(each -> each.mounts.isEmpty()))) {
      assertThat(kube.nodes.keySet().stream().mapToLong(node -> kube.free(node) / pod.cpus).sum())
          .as("room for %s, told %s", pod.name, pod.told)
          .isLessThan(needed);
    }
  }
}
