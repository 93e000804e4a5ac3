package dev.stowage.testkit.internal.check;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import dev.stowage.spi.Settings;
import dev.stowage.spi.WeightedPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The policy under test, under a name that nothing else has, and with its scope or without. */
class StandIn implements PlacementPolicy {
  static final String NAME = "under-test";

  private final Supplier<PlacementPolicy> factory;
  private final boolean scanned;
  private final Caller caller;
  private PlacementPolicy policy;

  /** Of the last time that it scored all machines. */
  Map<String, Long> scores = Map.of();

  @Nullable String lastVeto;

  private StandIn(
      PlacementPolicy policy, Supplier<PlacementPolicy> factory, boolean scanned, Caller caller) {
    this.policy = policy;
    this.factory = factory;
    this.scanned = scanned;
    this.caller = caller;
  }

  /**
   * What a cluster is given. It becomes a stand-in, of which the consumer hears, when it is
   * configured.
   */
  static PlacementPolicy unconfigured(
      Supplier<PlacementPolicy> plain, boolean scanned, Caller caller, Consumer<StandIn> onMade) {
    return new WeightedPolicy(Integer.MAX_VALUE, NAME) {
      @Override
      public PlacementPolicy configure(Settings settings) {
        Supplier<PlacementPolicy> factory =
            () -> requireNonNull(plain.get().configure(settings), "configure() returned null");
        PlacementPolicy first = factory.get();
        StandIn made =
            first instanceof LearningPolicy
                ? new Learning(first, factory, scanned, caller)
                : new StandIn(first, factory, scanned, caller);
        onMade.accept(made);
        return made;
      }
    };
  }

  /**
   * Goes on with a new instance, which knows only what the last one saved. It is first taught a
   * lesson that is taken back, as when a commit fails.
   */
  void renew(RequestView next) {
    PlacementPolicy fresh = factory.get();
    if (policy instanceof LearningPolicy old && fresh instanceof LearningPolicy learner) {
      byte[] state = old.saveState().clone();
      learner.restoreState(state.clone());
      caller.learn(learner, next);
      learner.restoreState(state);
    }
    policy = fresh;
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
  public List<ScorePart> scoreParts() {
    return scanned ? List.of() : policy.scoreParts();
  }

  @Override
  public void scoreAll(ScoreSheet engines) {
    Sheet sheet = new Sheet(engines.request(), engines.machines(), engines.cluster(), engines);
    caller.scoreAll(policy, sheet);
    scores = new LinkedHashMap<>();
    for (int i = 0; i < sheet.totals.length; i++) {
      scores.put(engines.machines().get(i).id(), sheet.totals[i]);
    }
  }

  @Override
  public Optional<String> veto(RequestView request, MachineView machine) {
    Optional<String> veto =
        requireNonNull(caller.veto(policy, request, machine), "veto() returned null");
    lastVeto = veto.orElse(lastVeto);
    return veto;
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    return caller.chooseGpus(policy, request, machine, candidates);
  }

  private static final class Learning extends StandIn implements LearningPolicy {
    Learning(
        PlacementPolicy policy, Supplier<PlacementPolicy> factory, boolean scanned, Caller caller) {
      super(policy, factory, scanned, caller);
    }

    private LearningPolicy learner() {
      return (LearningPolicy) super.policy;
    }

    @Override
    public boolean learn(RequestView request) {
      return super.caller.learn(learner(), request);
    }

    @Override
    public byte[] saveState() {
      return learner().saveState();
    }

    @Override
    public void restoreState(byte[] state) {
      learner().restoreState(state);
    }
  }
}
