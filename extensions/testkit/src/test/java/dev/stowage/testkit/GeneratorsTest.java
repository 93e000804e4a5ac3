package dev.stowage.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.Machine;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Outcome;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.core.Snapshot;
import dev.stowage.spi.Resources;
import dev.stowage.spi.WorkTerms;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.history.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class GeneratorsTest {
  @Test
  void theAwkwardCasesAreCommon() {
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = 0; seed < 300; seed++) {
      History history =
          new History(new Generator(seed, Vocabulary.GENERAL).script(Generator.Scale.SMALL));
      Cluster cluster = Cluster.of(history.machines());
      Set<String> cases = new HashSet<>(history.machines().isEmpty() ? Set.of("empty") : Set.of());
      history.replay(
          cluster, "binpack", outcome -> cases.addAll(casesIn(outcome, cluster.snapshot())));
      cases.forEach(found -> seen.merge(found, 1, Integer::sum));
    }
    assertThat(seen)
        .containsOnlyKeys(
            "empty",
            "full",
            "exact fit",
            "tie",
            "huge",
            "zero",
            "shared GPU",
            "overcommitted",
            "affinity");
    assertThat(seen.values()).allMatch(count -> count >= 5);
  }

  private static Set<String> casesIn(Outcome outcome, Snapshot snapshot) {
    List<MachineStatus> machines = snapshot.machines();
    List<Request> requests = snapshot.containers().stream().map(Container::request).toList();
    Map<String, Boolean> cases =
        Map.of(
            "full", outcome instanceof Refusal refusal && refusal.kind() == Refusal.Kind.NOT_NOW,
            "exact fit",
                machines.stream().anyMatch(machine -> machine.free().equals(Resources.NONE)),
            "tie", machines.stream().map(MachineStatus::free).distinct().count() < machines.size(),
            "overcommitted", machines.stream().anyMatch(MachineStatus::overcommitted),
            "huge",
                requests.stream()
                    .anyMatch(
                        request ->
                            request.resources().memoryBytes() == Integer.MAX_VALUE * Resources.MB),
            "zero", requests.stream().anyMatch(request -> request.resources().milliCpu() == 0),
            "shared GPU",
                requests.stream().anyMatch(request -> request.resources().milliGpu() % 1000 != 0),
            "affinity", requests.stream().anyMatch(request -> !request.affinities().isEmpty()));
    return cases.keySet().stream().filter(cases::get).collect(Collectors.toSet());
  }

  @Test
  void theDefaultTriesReachLargeFleetsAndAllKindsOfInput() {
    List<Script> scripts =
        LongStream.range(0, 1000)
            .mapToObj(seed -> new Generator(seed, Vocabulary.GENERAL).script())
            .toList();
    List<Machine> machines =
        scripts.stream().flatMap(script -> script.machines().stream()).toList();

    assertThat(scripts)
        .anyMatch(script -> script.machines().size() > 300)
        .anyMatch(script -> script.requests().size() > 250);
    assertThat(scripts.stream().flatMap(script -> script.steps().stream()))
        .hasAtLeastOneElementOfType(Step.Report.class)
        .hasAtLeastOneElementOfType(Step.SetTime.class);
    assertThat(machines)
        .anyMatch(each -> each.gpuCount() == 16)
        .anyMatch(each -> each.pricePerHour().isPresent())
        .anyMatch(each -> !each.metrics().isEmpty());
    assertThat(scripts.stream().flatMap(script -> script.requests().stream()))
        .anyMatch(each -> each.gpus().devices() == 16)
        .anyMatch(
            each -> each.estimatedUse().equals(Resources.NONE) && each.resources().milliCpu() > 0)
        .anyMatch(each -> !each.resources().others().isEmpty())
        .anyMatch(each -> each.terms().flatMap(WorkTerms::gang).isPresent());
  }

  @Property(tries = 100, seed = "1")
  void authorsCanBuildTheirOwnProperties(
      @ForAll("machine") Machine machine, @ForAll("request") Request request) {
    Cluster cluster = Cluster.of(List.of(machine));
    assertThat(cluster.explain(request, "0").chosen().isPresent())
        .isEqualTo(cluster.place(request, "0").isAccepted());
  }

  @Provide
  Arbitrary<Machine> machine() {
    return Generators.machines();
  }

  @Provide
  Arbitrary<Request> request() {
    return Generators.requests();
  }
}
