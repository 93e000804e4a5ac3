package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubscriptionTest {
  private final Cluster cluster = cluster(machine("m", 99, 99));
  private final List<String> heard = new ArrayList<>();

  @Test
  void theSnapshotComesFirstAndThenOnlyLaterChanges() {
    place("before");
    Subscription subscription = subscribe();
    place("during");
    subscription.close();
    subscription.close();
    place("after");

    assertThat(heard).containsExactly("snapshot [before]", "during");
  }

  @Test
  void commitsThatAreInTheSnapshotButYetToBeToldAreNotToldAgain() {
    cluster.addListener(
        changes -> {
          if (nameIn(changes).equals("first")) {
            place("second");
            subscribe();
            place("third");
          }
        });

    place("first");

    assertThat(heard).containsExactly("snapshot [first, second]", "third");
  }

  @Test
  void whatASubscriberCommitsWhileStartingIsToldAfterwards() {
    cluster.subscribe(
        snapshot -> {
          place("own");
          heard.add("started with " + snapshot.containers().size());
        },
        changes -> heard.add(nameIn(changes)));

    assertThat(heard).containsExactly("started with 0", "own");
  }

  @Test
  void oneThatIsClosedDuringACommitDoesNotHearOfIt() {
    List<Subscription> toClose = new ArrayList<>();
    cluster.addListener(changes -> toClose.forEach(Subscription::close));
    toClose.add(subscribe());

    place("unheard");

    assertThat(heard).containsExactly("snapshot []");
  }

  @Test
  void oneThatFailsToStartIsNotSubscribed() {
    assertThatThrownBy(
            () ->
                cluster.subscribe(
                    snapshot -> {
                      throw new IllegalStateException("cannot start");
                    },
                    changes -> heard.add(nameIn(changes))))
        .hasMessage("cannot start");
    subscribe();
    place("once");

    assertThat(heard).containsExactly("snapshot []", "once");
  }

  @Test
  void aPretendedStateCannotBeSubscribedTo() {
    assertThatThrownBy(() -> cluster.whatIf(whatIf -> subscribe()))
        .hasMessageContaining("inside a what-if");
  }

  @Test
  void nothingIsMissedOrRepeatedWhileAnotherThreadCommits() throws InterruptedException {
    Cluster busy = cluster(machine("m", 9999, 9999));
    Thread writer =
        new Thread(
            () -> IntStream.range(0, 3000).forEach(i -> busy.place(request("c" + i, 1, 1), "0")));
    List<List<String>> copies = new ArrayList<>();

    writer.start();
    for (int i = 0; i < 20; i++) {
      List<String> copy = new ArrayList<>();
      copies.add(copy);
      busy.subscribe(
          snapshot -> copy.addAll(namesIn(snapshot)), changes -> copy.add(nameIn(changes)));
    }
    writer.join();

    assertThat(copies).containsOnly(namesIn(busy.snapshot()));
  }

  private Subscription subscribe() {
    return cluster.subscribe(
        snapshot -> heard.add("snapshot " + namesIn(snapshot)),
        changes -> heard.add(nameIn(changes)));
  }

  private void place(String name) {
    cluster.place(request(name, 1, 1), "0").orThrow();
  }

  private static List<String> namesIn(Snapshot snapshot) {
    return snapshot.containers().stream().map(Container::name).toList();
  }

  private static String nameIn(List<Change> changes) {
    return ((Change.OfContainer) changes.get(0)).after().orElseThrow().name();
  }
}
