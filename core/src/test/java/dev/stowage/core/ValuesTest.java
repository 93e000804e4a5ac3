package dev.stowage.core;

import static dev.stowage.core.Fixtures.cluster;
import static dev.stowage.core.Fixtures.machine;
import static dev.stowage.core.Fixtures.request;
import static dev.stowage.core.Fixtures.small;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What users compare, copy and print. */
class ValuesTest {
  private static final Selector WEB = Selector.is("app", "web");
  private static final Taint SPOT = new Taint("spot", "yes", Taint.Effect.NO_SCHEDULE);

  @Test
  void eachPartOfARequestTellsItApart() {
    Supplier<List<Request>> requests =
        () ->
            Stream.of(
                    small("a"),
                    small("b"),
                    small("a").resources(Resources.ofUnits(2, 1)),
                    small("a").estimatedUse(Resources.NONE),
                    small("a").gpus(GpuRequest.share(1)),
                    small("a").image("nginx"),
                    small("a").label("app", "web"),
                    small("a").port(HostPort.tcp(80)),
                    small("a").require(WEB),
                    small("a").prefer(WEB, 1),
                    small("a").tolerate(Toleration.ALL),
                    small("a").tolerateCordon(),
                    small("a").affinity(Affinity.with(WEB, "zone")),
                    small("a").spread(Spread.over("zone", WEB, 1)))
                .map(Request.Builder::build)
                .toList();

    assertEqualOnlyToTheirTwins(requests);
    assertThat(requests.get()).allMatch(each -> each.toBuilder().build().equals(each));
  }

  @Test
  void eachPartOfAMachineTellsItApart() {
    Supplier<Machine.Builder> plain = () -> machine("a", 1, 1).toBuilder();
    Supplier<List<Machine>> machines =
        () ->
            Stream.of(
                    plain.get(),
                    machine("b", 1, 1).toBuilder(),
                    plain.get().resources(Resources.ofUnits(2, 1)),
                    plain.get().label("zone", "1"),
                    plain.get().taint(SPOT),
                    plain.get().image("nginx", 0),
                    plain.get().gpus(1, "T4"),
                    plain.get().gpus(1, "A10"),
                    plain.get().maxContainers(0),
                    plain.get().cordoned(true))
                .map(Machine.Builder::build)
                .toList();

    assertEqualOnlyToTheirTwins(machines);
    assertThat(machines.get()).allMatch(each -> each.toBuilder().build().equals(each));
  }

  @Test
  void aTolerationMatchesOnlyOnWhatItNames() {
    Toleration spot = Toleration.of("spot");
    Supplier<List<Toleration>> tolerations =
        () ->
            List.of(
                Toleration.ALL,
                Toleration.of("spot"),
                spot.withValue("yes"),
                spot.withEffect(Taint.Effect.NO_SCHEDULE),
                Toleration.of("other"),
                spot.withValue("no"),
                spot.withEffect(Taint.Effect.NO_EXECUTE));

    assertEqualOnlyToTheirTwins(tolerations);
    assertThat(tolerations.get().stream().map(each -> each.tolerates(SPOT)))
        .containsExactly(true, true, true, true, false, false, false);
  }

  @Test
  void outcomesAndSnapshotsAreEqualWhenTheirHistoriesAre() {
    List<Function<Cluster, Object>> questions =
        List.of(
            Cluster::snapshot,
            cluster -> cluster.pause("a"),
            cluster -> cluster.placeOn(request("b", 9, 1), "m"));
    for (Function<Cluster, Object> question : questions) {
      assertEqualOnlyToTheirTwins(
          () ->
              IntStream.of(1, 2)
                  .mapToObj(
                      cpu -> {
                        Cluster cluster = cluster(machine("m", 2, 2));
                        cluster.place(request("a", cpu, 1), "0").orThrow();
                        return question.apply(cluster);
                      })
                  .toList());
    }
  }

  @Test
  void aRecordPrintsWhereItIs() {
    Cluster cluster = cluster(machine("m", 2, 2).toBuilder().gpus(1, "T4").build());
    Request plain = request("a", 1, 1);
    Request shared = small("b").gpus(GpuRequest.share(500)).build();

    assertThat(cluster.place(plain, "0"))
        .hasToString("accepted: [" + plain + " RUNNING on m, incarnation 1]");
    assertThat(cluster.hold(shared, "0").orThrow().container())
        .hasToString(shared + " HELD on m [0], incarnation 2");
    assertThat(cluster.snapshot().toString()).contains(plain.toString(), shared.toString());
  }

  private static void assertEqualOnlyToTheirTwins(Supplier<? extends List<?>> make) {
    List<?> values = make.get();
    List<?> twins = make.get();
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      assertThat(value).hasSameHashCodeAs(twins.get(i)).isNotEqualTo("something else");
      assertThat(twins.stream().filter(value::equals).toList()).isEqualTo(List.of(twins.get(i)));
    }
    assertThat(values.stream().map(Object::hashCode).distinct()).hasSizeGreaterThan(1);
  }
}
