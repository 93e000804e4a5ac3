package dev.stowage.testkit;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import java.util.List;
import java.util.Optional;

/** The policy under test, under a name that nothing else has, and with its scope or without. */
class StandIn implements PlacementPolicy {
  static final String NAME = "under-test";

  private final PlacementPolicy policy;
  private final boolean scanned;

  private StandIn(PlacementPolicy policy, boolean scanned) {
    this.policy = policy;
    this.scanned = scanned;
  }

  static StandIn of(PlacementPolicy policy, boolean scanned) {
    return policy instanceof LearningPolicy learner
        ? new Learning(learner, scanned)
        : new StandIn(policy, scanned);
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
    return policy.score(request, machine);
  }

  @Override
  public void scoreAll(ScoreSheet sheet) {
    policy.scoreAll(sheet);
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

    Learning(LearningPolicy learner, boolean scanned) {
      super(learner, scanned);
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
