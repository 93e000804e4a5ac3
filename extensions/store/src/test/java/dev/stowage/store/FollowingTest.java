package dev.stowage.store;

import static dev.stowage.store.Fixtures.machine;
import static dev.stowage.store.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Snapshot;
import dev.stowage.core.Subscription;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions and the limit on stopped records, on a durable cluster. */
class FollowingTest {
  @TempDir Path folder;
  private final List<String> heard = new ArrayList<>();

  private String file() {
    return folder.resolve("s.db").toString();
  }

  private Store.Builder builder() {
    return Store.builder(file()).machines(List.of(machine("m", 99)));
  }

  @Test
  void aSubscriberHearsOnlyOfWhatIsDurable() {
    try (Store store = builder().open()) {
      store.inOneCommit(
          () -> {
            store.cluster().placeOn(request("a", 1), "m");
            store
                .cluster()
                .subscribe(
                    snapshot ->
                        heard.add(
                            "snapshot "
                                + names(snapshot)
                                + ", stored "
                                + names(Store.read(file()))),
                    changes -> heard.add(changes.size() + " change"));
            store.cluster().placeOn(request("b", 1), "m");
            assertThat(heard).isEmpty();
            return true;
          });
    }

    assertThat(heard).containsExactly("snapshot [a], stored [a, b]", "1 change");
  }

  @Test
  void closingSilencesWhatWasStillToBeTold() {
    Subscription subscription;
    try (Store store = builder().open()) {
      subscription =
          store
              .cluster()
              .subscribe(snapshot -> heard.add("snapshot"), changes -> heard.add("change"));
      store.inOneCommit(
          () -> {
            store.cluster().placeOn(request("a", 1), "m");
            subscription.close();
            return true;
          });
    }
    subscription.close();

    assertThat(heard).containsExactly("snapshot");
  }

  @Test
  void aSubscriberThatFailsToStartHearsNoMore() {
    try (Store store = builder().open()) {
      assertThatThrownBy(
              () ->
                  store
                      .cluster()
                      .subscribe(
                          snapshot -> {
                            throw new IllegalStateException("cannot start");
                          },
                          changes -> heard.add("change")))
          .hasMessage("cannot start");
      store.cluster().placeOn(request("a", 1), "m").orThrow();
    }

    assertThat(heard).isEmpty();
  }

  @Test
  void aSubscriberThatThrowsKeepsNothingFromTheNext() {
    try (Store store = builder().open()) {
      store
          .cluster()
          .subscribe(
              snapshot -> {},
              changes -> {
                throw new IllegalStateException("broken");
              });
      store.cluster().subscribe(snapshot -> {}, changes -> heard.add("change"));

      assertThatThrownBy(() -> store.cluster().placeOn(request("a", 1), "m")).hasMessage("broken");

      assertThat(heard).containsExactly("change");
      assertThat(names(Store.read(file()))).containsExactly("a");
    }
  }

  @Test
  void recordsOverTheLimitLeaveTheStoreToo() {
    try (Store store = builder().cluster(() -> Cluster.builder().maxStoppedRecords(1)).open()) {
      List.of("a", "b", "c").forEach(name -> store.cluster().placeOn(request(name, 1), "m"));
      List.of("b", "a").forEach(store.cluster()::stop);
    }

    assertThat(names(Store.read(file()))).containsExactly("a", "c");
  }

  private static List<String> names(Snapshot snapshot) {
    return snapshot.containers().stream().map(Container::name).toList();
  }
}
