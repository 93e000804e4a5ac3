package dev.stowage.federation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.stowage.core.Container;
import dev.stowage.core.Request;
import dev.stowage.scheduler.ContainerId;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Calls are lost, late and repeated; cells are cut off, crash and drain; and everything restarts.
 */
class RandomHistoriesTest {
  private static final int CEILING = 7;

  @TempDir Path folder;

  private final Set<String> submitted = new TreeSet<>();
  private final Set<String> cancelled = new HashSet<>();
  private final Multiset<String> finished = HashMultiset.create();
  private Network network;
  private Random random;

  static IntStream seeds() {
    return IntStream.range(0, 12 * Integer.getInteger("stowage.scale", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingIsLostRunsTwiceOrPassesACeiling(int seed) {
    random = new Random(seed);
    boolean withOutages = seed % 2 == 1;
    // A few have real stores, which are far slower.
    try (Network each =
        new Network(
            seed % 30 < 2 ? folder : null,
            List.of(CellRule.load(), CellRule.hash(), CellRule.weight()).get(seed % 3),
            QueueSpec.builder("capped").ceiling(Quota.of(Resources.ofUnits(CEILING, 0))).build(),
            QueueSpec.builder("owner").guarantee(Quota.percent(40)).build())) {
      network = each;
      network.afterEachStep = this::assertSafe;
      IntStream.range(0, 3).forEach(i -> network.add("c" + i + "-", 1 + i, 4));
      network.delays = () -> delays(withOutages);
      for (int step = 0; step < 120; step++) {
        act(step);
        if (withOutages) {
          upset();
        }
        network.pass(ofMillis(random.nextInt(withOutages ? 5000 : 1500)));
      }
      mendAndFinish();

      assertThat(finished.elementSet()).containsAll(Sets.difference(submitted, cancelled));
      if (!withOutages) {
        assertThat(finished)
            .as("with no failover, each runs to its end once")
            .doesNotHaveDuplicates();
      }
      assertThat(network.books().control().notes(""))
          .as("only its term and its cells are left")
          .hasSize(4);
      assertThat(network.sites.values())
          .allSatisfy(site -> assertThat(site.scheduler().control().notes("")).hasSize(1));
    }
  }

  private List<Duration> delays(boolean mayOutlastALease) {
    int dice = random.nextInt(20);
    Duration late = ofMillis(random.nextInt(mayOutlastALease ? 100_000 : 8000));
    return dice == 0 || (mayOutlastALease && dice == 1)
        ? List.of()
        : dice == 2
            ? List.of(late)
            : dice < 6 ? List.of(ofMillis(20), late) : List.of(ofMillis(20));
  }

  private Network.Site anySite() {
    return Iterables.get(network.sites.values(), random.nextInt(3));
  }

  private void act(int step) {
    int dice = random.nextInt(100);
    Network.Site site = anySite();
    if (dice < 40) {
      submit("w" + step);
    } else if (dice < 80 && !site.down) {
      site.running().stream().filter(run -> random.nextBoolean()).forEach(run -> finish(site, run));
    } else if (dice >= 80 && dice < 85 && !submitted.isEmpty()) {
      String name = Iterables.get(submitted, random.nextInt(submitted.size()));
      network.router.cancel(name);
      submitted.stream()
          .filter(each -> each.startsWith(name.substring(0, name.indexOf('-') + 1)))
          .forEach(cancelled::add);
    } else if (dice >= 85 && dice < 90) {
      network.restartRouter();
    } else if (dice >= 90 && dice < 95) {
      site.restart();
    } else if (dice >= 95) {
      network.router.drain(site.id, random.nextBoolean());
    }
  }

  private void submit(String name) {
    String queue = random.nextBoolean() ? "capped" : "owner";
    int copies = 1 + random.nextInt(3);
    Work.Builder work =
        Work.builder(Request.of(name, Resources.ofUnits(1 + random.nextInt(2), 0)))
            .queue(queue)
            .priority(random.nextInt(2));
    if (random.nextInt(3) == 0) {
      work.gang(name, copies);
    }
    if (random.nextInt(3) == 0) {
      work.application(queue + random.nextInt(2));
    }
    List<Work> all = work.build().copies(copies);
    network.submit(all);
    network.submit(all);
    all.forEach(each -> submitted.add(each.name()));
  }

  private void upset() {
    Network.Site site = anySite();
    switch (random.nextInt(60)) {
      case 0, 1 -> site.cutOff = !site.cutOff;
      case 2 -> site.down = true;
      case 3 -> site.loseItsStore();
      default -> {}
    }
  }

  private void finish(Network.Site site, Container run) {
    assertThat(site.scheduler().finish(ContainerId.of(run))).isTrue();
    finished.add(run.name());
  }

  private void assertSafe() {
    network.running();
    long capped = 0;
    for (Network.Site site : network.sites.values()) {
      for (Container run : site.down ? List.<Container>of() : site.running()) {
        capped +=
            run.request().terms().orElseThrow().queue().equals("capped")
                ? run.request().resources().milliCpu()
                : 0;
      }
    }
    assertThat(capped).as("the use of the capped queue").isLessThanOrEqualTo(CEILING * 1000);
  }

  private void mendAndFinish() {
    network.delays = () -> List.of(Duration.ZERO);
    for (Network.Site site : network.sites.values()) {
      site.cutOff = false;
      site.restart();
      network.router.drain(site.id, false);
    }
    for (int round = 0;
        submitted.stream().anyMatch(name -> network.router.status(name).isPresent());
        round++) {
      assertThat(round)
          .as(
              "rounds, with %s left",
              submitted.stream().flatMap(name -> network.router.status(name).stream()).toList())
          .isLessThan(100);
      network.pass(ofSeconds(2));
      network.sites.values().forEach(site -> site.running().forEach(run -> finish(site, run)));
    }
    network.pass(ofSeconds(10));
    assertThat(network.running()).isEmpty();
  }
}
