package dev.stowage.core;

import static com.google.common.base.Preconditions.checkState;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoppedRecordsTest {
  private final Cluster.Builder builder = Cluster.builder().machines(List.of(machine("m", 99, 99)));

  @Test
  void allAreKeptUnlessALimitIsSet() {
    Cluster cluster = running(builder, "a", "b", "c");
    List.of("a", "b", "c").forEach(cluster::stop);

    assertThat(names(cluster)).containsExactly("a", "b", "c");
  }

  @Test
  void thoseThatStoppedLongestAgoAreForgotten() {
    Cluster cluster = running(builder.maxStoppedRecords(2), "a", "b", "c", "d", "live");
    List.of("d", "b", "a").forEach(cluster::stop);
    assertThat(names(cluster)).containsExactly("a", "b", "c", "live");

    cluster.commit(Plan.builder().start("b").stop("b").stop("c").build()).orThrow();
    assertThat(names(cluster)).containsExactly("c", "live", "b");
  }

  @Test
  void aRecordThatIsUsedAgainOrRemovedFreesItsPlace() {
    Cluster cluster = running(builder.maxStoppedRecords(2), "a", "b", "c", "d");
    List.of("a", "b").forEach(cluster::stop);
    cluster.commit(Plan.builder().stop("c").remove("b").build()).orThrow();
    cluster.commit(Plan.builder().stop("d").place(request("c", 1, 1), "0").build()).orThrow();

    assertThat(names(cluster)).containsExactly("a", "d", "c");
  }

  @Test
  void theJournalHearsOfItInTheSameCommitButTheOutcomeDoesNotListIt() {
    List<List<Change>> commits = new ArrayList<>();
    Cluster cluster = running(builder.maxStoppedRecords(1).journal(commits::add), "a", "b");
    cluster.stop("a");
    commits.clear();

    Accepted stopped = cluster.stop("b").orThrow();

    assertThat(stopped.containers()).extracting(Container::name).containsExactly("b");
    assertThat(commits)
        .singleElement()
        .satisfies(
            changes -> {
              Change.OfContainer last = (Change.OfContainer) changes.get(1);
              assertThat(last.before().orElseThrow().name()).isEqualTo("a");
              assertThat(last.after()).isEmpty();
            });
  }

  @Test
  void aDryRunOrAFailedCommitLeavesTheOrderAsItWas() {
    AtomicBoolean full = new AtomicBoolean();
    Cluster cluster =
        running(
            builder.maxStoppedRecords(2).journal(changes -> checkState(!full.get(), "disk full")),
            "a",
            "b",
            "c");
    List.of("b", "a").forEach(cluster::stop);
    Plan again = Plan.builder().start("b").stop("b").stop("c").build();

    cluster.trial(again);
    full.set(true);
    assertThatThrownBy(() -> cluster.commit(again)).hasMessage("disk full");
    assertThat(names(cluster)).containsExactly("a", "b", "c");
    full.set(false);
    cluster.stop("c");

    assertThat(names(cluster)).containsExactly("a", "c");
  }

  @Test
  void recordsThatAClusterStartsWithAreTrimmedByItsFirstChange() {
    Cluster original = running(builder, "a", "b", "c");
    List.of("c", "b", "a").forEach(original::stop);
    Cluster copy = Cluster.builder().from(original.snapshot()).maxStoppedRecords(1).build();

    assertThat(copy.stop("unknown").isAccepted()).isFalse();
    assertThat(names(copy)).containsExactly("a", "b", "c");
    copy.cordon("m");
    assertThat(names(copy)).containsExactly("c");
  }

  @Test
  void withALimitOfNoneAPlanCanStillRestartAContainer() {
    Cluster cluster = running(builder.maxStoppedRecords(0), "a", "b");

    cluster.commit(Plan.builder().stop("a").start("a").stop("b").build()).orThrow();

    assertThat(names(cluster)).containsExactly("a");
    assertThatThrownBy(() -> builder.maxStoppedRecords(-1)).hasMessageContaining("negative");
  }

  private static Cluster running(Cluster.Builder builder, String... names) {
    Cluster cluster = builder.build();
    Stream.of(names).forEach(name -> cluster.place(request(name, 1, 1), "0").orThrow());
    return cluster;
  }

  private static List<String> names(Cluster cluster) {
    return cluster.snapshot().containers().stream().map(Container::name).toList();
  }
}
