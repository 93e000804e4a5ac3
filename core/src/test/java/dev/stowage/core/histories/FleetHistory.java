package dev.stowage.core.histories;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.core.Accepted;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Operations;
import dev.stowage.core.Outcome;
import dev.stowage.core.Placement;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A seeded history on a thousand machines or more, which come, change and go. Every placement is
 * compared with a {@link PlainScan}'s.
 */
final class FleetHistory {
  private final long seed;
  private final SplittableRandom random;
  private final FleetDraws draws;
  private final Cluster cluster;
  private final PlainCluster plain;
  private final int usualSize;
  private final int names;

  /** The plain scan's own instances. */
  private final List<PlacementPolicy> policies;

  private long step;
  private long placed;
  private long refused;

  /** Each policy is used as often as it is listed. */
  FleetHistory(long seed, int machines, List<String> policyNames) {
    this.seed = seed;
    random = new SplittableRandom(seed);
    boolean varied = seed % 5 == 4;
    draws = new FleetDraws(random, machines, varied);
    usualSize = machines;
    names = machines * (varied ? 16 : draws.oneOf(List.of(2, 6, 12)));
    cluster =
        Cluster.builder()
            .policies(OutsidePolicies.WITH_BUILT_INS)
            .machines(Stream.generate(draws::newMachine).limit(machines).toList())
            .build();
    plain = new PlainCluster(cluster);
    Map<String, PlacementPolicy> instances = new HashMap<>();
    policies =
        policyNames.stream()
            .map(
                each ->
                    instances.computeIfAbsent(
                        each, name -> OutsidePolicies.configuredFor(plain, name)))
            .toList();
    for (int i = 0; i < names / 2; i++) {
      cluster.placeOn(draws.request("c" + i), anyMachine());
    }
  }

  long placed() {
    return placed;
  }

  long refused() {
    return refused;
  }

  /** A step is one call of the cluster. */
  void play(long steps) {
    while (step < steps) {
      int draw = random.nextInt(5000);
      if (draw < 800) {
        place();
      } else if (draw < 4200) {
        count(changeContainer(cluster));
      } else if (draw < 4975) {
        count(changeMachine(cluster));
      } else if (draw < 4999) {
        cluster.whatIf(this::pretend);
      } else {
        ask();
      }
    }
  }

  private void count(Outcome unused) {
    step++;
  }

  private void place() {
    Request request = draws.request(anyName());
    if (cluster.container(request.name()).filter(each -> each.state().takesRoom()).isPresent()) {
      count(
          cluster.stop(request.name()).isAccepted()
              ? cluster.remove(request.name())
              : cluster.release(request.name()));
    }
    PlacementPolicy policy = draws.oneOf(policies);
    Placement placement = Placement.by(policy.name());
    List<PlainMachine> choices = plain.all();
    if (random.nextInt(20) == 0) {
      int from = random.nextInt(choices.size() - 30);
      choices = List.copyOf(choices.subList(from, from + 30));
      placement = placement.among(choices.stream().map(PlainMachine::id).toList());
    }
    PlainScan scan = new PlainScan(request, plain);
    String expected = scan.best(policy, choices);
    if (expected.isEmpty()) {
      expected = choices.stream().anyMatch(scan::couldEverAdmit) ? "NOT_NOW" : "NEVER";
    }

    Outcome outcome =
        cluster.place(request, random.nextInt(20) == 0 ? placement.held() : placement);

    count(outcome);
    agree(
        outcome instanceof Refusal refusal
            ? refusal.kind().name()
            : outcome.orThrow().container().machineId(),
        expected,
        policy.name());
    placed += outcome.isAccepted() ? 1 : 0;
    refused += outcome.isAccepted() ? 0 : 1;
    if (policy instanceof LearningPolicy learner) {
      learner.learn(request);
    }
  }

  private Outcome changeContainer(Operations<Outcome> target) {
    String name = anyName();
    return switch (random.nextInt(20)) {
      case 0 -> target.pause(name);
      case 1 -> target.resume(name);
      case 2 -> target.confirm(name);
      case 3 -> target.remove(name);
      case 4 -> target.resize(name, Resources.ofUnits(random.nextInt(5), random.nextInt(9)));
      case 5 -> target.adopt(draws.request(name), anyMachine());
      case 6 -> target.holdAhead(draws.request(name), anyMachine(), List.of());
      case 7, 8, 9 -> target.placeOn(draws.request(name), anyMachine());
      case 10, 11, 12, 13 -> target.start(name);
      default -> target.stop(name);
    };
  }

  private Outcome changeMachine(Operations<Outcome> target) {
    // The fleet swells and shrinks, so that indexes outgrow their arrays and have gaps in them.
    int wanted = step / (8L * usualSize) % 2 == 0 ? usualSize * 5 / 4 : usualSize;
    String id = anyMachine();
    return switch (random.nextInt(10)) {
      case 0 -> target.cordon(id);
      case 1, 2, 3 -> target.uncordon(id);
      case 4, 5 -> target.updateMachine(draws.redescribed(draws.oneOf(plain.all()).machine()));
      case 6 -> target.removeMachine(id);
      default ->
          plain.all().size() < wanted
              ? target.addMachine(draws.newMachine())
              : target.dropMachine(id);
    };
  }

  /** Has the indexes take in changes that are then taken back. */
  private boolean pretend(WhatIf whatIf) {
    WhatIf.Savepoint start = whatIf.savepoint();
    for (int i = random.nextInt(6); i >= 0; i--) {
      count(changeMachine(whatIf));
      count(changeContainer(whatIf));
      Request request = draws.request("pretended" + i);
      String policy = draws.oneOf(policies).name();
      Optional<String> explained =
          i == 0 && random.nextInt(10) == 0
              ? Optional.of(cluster.explain(request, policy).chosen().orElse(""))
              : Optional.empty();
      Outcome outcome = whatIf.place(request, policy);
      count(outcome);
      explained.ifPresent(
          chosen ->
              agree(
                  outcome instanceof Accepted accepted ? accepted.container().machineId() : "",
                  chosen,
                  "a what-if"));
      if (random.nextInt(4) == 0) {
        whatIf.rollBackTo(start);
      }
    }
    return true;
  }

  private void ask() {
    Selector selector = draws.machines();
    agree(
        cluster.machines(selector).stream().map(MachineStatus::id).toList(),
        plain.all().stream().filter(selector::matches).map(PlainMachine::id).toList(),
        "the machines that match");
    Request request = draws.request("asked");
    PlainScan scan = new PlainScan(request, plain);
    agree(
        plain.all().stream().map(each -> cluster.verdict(request, each.id()).feasible()).toList(),
        plain.all().stream().map(scan::admits).toList(),
        "the verdicts");
    step++;
  }

  private void agree(Object actual, Object expected, String what) {
    if (!actual.equals(expected)) {
      assertThat(actual).as("%s, at step %s of seed %s", what, step, seed).isEqualTo(expected);
    }
  }

  private String anyName() {
    return "c" + random.nextInt(names);
  }

  private String anyMachine() {
    return draws.oneOf(plain.all()).id();
  }
}
