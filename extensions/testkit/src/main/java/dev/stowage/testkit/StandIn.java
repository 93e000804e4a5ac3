package dev.stowage.testkit;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The policy under test, under a name that nothing else has, and with its scope or without. */
class StandIn implements PlacementPolicy {
  static final String NAME = "under-test";

  private final PlacementPolicy policy;
  private final boolean scanned;
  private final Consumer<String> outOfScope;

  private StandIn(PlacementPolicy policy, boolean scanned, Consumer<String> outOfScope) {
    this.policy = policy;
    this.scanned = scanned;
    this.outOfScope = outOfScope;
  }

  static StandIn of(PlacementPolicy policy, boolean scanned, Consumer<String> outOfScope) {
    return policy instanceof LearningPolicy learner
        ? new Learning(learner, scanned, outOfScope)
        : new StandIn(policy, scanned, outOfScope);
  }

  @Override
  public int id() {
    return Integer.MAX_VALUE;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ScoreScope scope() {
    return scanned ? ScoreScope.ANYTHING : policy.scope();
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return policy.score(
        scope() == ScoreScope.MACHINE
            ? WatchedRequests.ofMachineScore(request, outOfScope)
            : request,
        machine);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return scanned ? List.of() : policy.scoreParts();
  }

  @Override
  public void scoreAll(ScoreSheet sheet) {
    policy.scoreAll(sheet);
    for (ScorePart part : policy.scoreParts()) {
      if (part.fields().isPresent() && part.appliesTo(sheet.request(), sheet.cluster())) {
        RequestView watched = WatchedRequests.ofPart(sheet.request(), part, outOfScope);
        sheet.machines().forEach(machine -> part.scorer().orElseThrow().score(watched, machine));
      }
    }
  }

  @Override
  public Optional<String> veto(RequestView request, MachineView machine) {
    return policy.veto(request, machine);
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    return policy.chooseGpus(request, machine, candidates);
  }

  private static final class Learning extends StandIn implements LearningPolicy {
    private final LearningPolicy learner;

    Learning(LearningPolicy learner, boolean scanned, Consumer<String> outOfScope) {
      super(learner, scanned, outOfScope);
      this.learner = learner;
    }

    @Override
    public boolean learn(RequestView request) {
      return learner.learn(request);
    }

    @Override
    public byte[] saveState() {
      return learner.saveState();
    }

    @Override
    public void restoreState(byte[] state) {
      learner.restoreState(state);
    }
  }
}
