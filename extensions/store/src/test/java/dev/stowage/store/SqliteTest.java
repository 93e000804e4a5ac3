package dev.stowage.store;

import static dev.stowage.store.Fixtures.machine;
import static dev.stowage.store.Fixtures.request;
import static dev.stowage.store.Fixtures.work;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Plan;
import dev.stowage.workloads.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqliteTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void makeStore() {
    file = folder.resolve("s.db");
    try (Store store = builder().machines(List.of(machine("m", 10_000))).open()) {
      store.inOneCommit(
          () ->
              IntStream.range(0, 300)
                  .mapToObj(i -> store.cluster().placeOn(request("c" + i, 1), "m"))
                  .toList());
    }
  }

  private Store.Builder builder() {
    return Store.builder(file.toString());
  }

  private void sql(String statement) throws SQLException {
    Fixtures.sql("jdbc:sqlite:" + file, statement);
  }

  private void assertRefusedAndUntouched(String cause) throws IOException {
    byte[] before = Files.readAllBytes(file);
    for (Runnable opening :
        List.<Runnable>of(() -> builder().open(), () -> Store.read(file.toString()))) {
      assertThatThrownBy(opening::run)
          .isInstanceOfSatisfying(
              StoreException.class,
              e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.UNREADABLE))
          .hasMessageStartingWith(file + ": " + cause);
    }
    assertThat(file).hasBinaryContent(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "UPDATE stowage_store SET format = 3 | it has format 3, and this release reads formats 1 to 2; use a newer release",
        "PRAGMA application_id = 0 | this is an SQLite database, but not one of Stowage's",
        "DELETE FROM stowage_records WHERE name = 'c7' | it is damaged: its records do not match",
        "UPDATE stowage_records SET body = replace(body, '1000', '2000') WHERE name = 'c7' | it is damaged: its records do not match",
        "UPDATE stowage_store SET last_incarnation = 1 | it is damaged",
        "UPDATE stowage_store SET epoch = 0 | it is damaged",
        "DELETE FROM stowage_store | it is damaged: its header is missing",
        "DROP TABLE stowage_records | it is damaged"
      })
  void aNewerForeignOrAlteredFileIsRefusedAndUntouched(String change, String cause)
      throws IOException, SQLException {
    sql(change);
    assertRefusedAndUntouched(cause);
  }

  @Test
  void soIsOneThatIsCutShortOrIsNoDatabase() throws IOException {
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
    assertRefusedAndUntouched("it is damaged");
    Files.writeString(file, "id,cpu,memory_mb\n".repeat(20));
    assertRefusedAndUntouched("this is not an SQLite database");
  }

  @Test
  void aVeryLongLabelComesBack() {
    Machine wordy = machine("n", 1).toBuilder().label("k".repeat(60_000), "v").build();
    builder().machines(List.of(wordy)).open().close();

    assertThat(Store.read(file.toString()).machine("n").orElseThrow().machine()).isEqualTo(wordy);
  }

  @Test
  void aSecondWriterIsTurnedAwayAndAReaderIsNot() throws IOException {
    try (Store store = builder().open()) {
      Path link = Files.createSymbolicLink(folder.resolve("link.db"), file);
      assertThatThrownBy(() -> Store.builder("jdbc:sqlite:" + link).open())
          .hasMessageEndingWith("it is in use by another writer");
      store.cluster().stop("c1").orThrow();
      assertThat(Store.read(file.toString())).isEqualTo(store.cluster().snapshot());
    }
  }

  @Test
  void afterAFailedWriteNobodyHasHeardOfItAndNothingMoreIsSeen() throws SQLException {
    List<Object> heard = new ArrayList<>();
    Fixtures.Noted runtime = new Fixtures.Noted();
    Store.Builder builder =
        builder()
            .scheduler(() -> Instant.EPOCH, options -> options.listener(heard::add))
            .workloads(runtime, options -> options.listener(heard::add));
    try (Store store = builder.open()) {
      store.cluster().addListener(heard::add);
      store.workloads().apply(Service.builder(work("web", 1)).build());
      sql(
          "CREATE TRIGGER full BEFORE INSERT ON stowage_records WHEN new.kind = 'container' BEGIN SELECT RAISE(ABORT, 'no space'); END");

      assertThatThrownBy(store.workloads()::reconcile)
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll("a write failed", "no space");
      assertThatThrownBy(store.cluster()::snapshot).isInstanceOf(StoreException.class);
      assertThat(heard).isEmpty();
      assertThat(runtime.running).isEmpty();
    }
    sql("DROP TRIGGER full");
    try (Store store = builder.open()) {
      assertThat(store.cluster().container("web/1")).isEmpty();
      store.workloads().reconcile();
      assertThat(runtime.running).containsOnlyKeys("web/1");
    }
  }

  @Test
  void aListenerHearsOnlyOfWhatIsDurableAndCanBeRemoved() {
    List<Integer> durable = new ArrayList<>();
    Consumer<List<Change>> listener =
        changes -> durable.add(Store.read(file.toString()).containers().size());
    try (Store store = builder().open()) {
      Cluster cluster = store.cluster();
      cluster.addListener(listener);
      store.inOneCommit(
          () ->
              List.of(
                  cluster.placeOn(request("a", 1), "m"), cluster.placeOn(request("b", 1), "m")));
      cluster.removeListener(listener);
      cluster.stop("a");
    }
    assertThat(durable).containsExactly(302, 302);
  }

  @Test
  void itsSizeFollowsWhatIsLiveAndIncarnationsNeverComeBack() throws IOException {
    long before = Files.size(file);
    try (Store store = builder().open()) {
      for (int round = 0; round < 5; round++) {
        List<String> names =
            IntStream.range(2000 * round, 2000 * round + 2000).mapToObj(i -> "x" + i).toList();
        store
            .cluster()
            .commitAll(
                names.stream()
                    .map(name -> Plan.builder().placeOn(request(name, 1), "m").build())
                    .toList());
        store
            .cluster()
            .commitAll(
                names.stream()
                    .map(name -> Plan.builder().stop(name).remove(name).build())
                    .toList());
      }
      store
          .cluster()
          .commit(
              Plan.builder()
                  .placeOn(request("brief", 1), "m")
                  .stop("brief")
                  .remove("brief")
                  .build());
    }
    assertThat(Files.size(file)).isLessThan(2 * before);
    try (Store store = builder().open()) {
      assertThat(
              store.cluster().placeOn(request("next", 1), "m").orThrow().container().incarnation())
          .isEqualTo(10_302);
    }
  }
}
