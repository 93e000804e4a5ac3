package dev.stowage.core.internal.policy;

import com.google.common.collect.Comparators;
import dev.stowage.core.VetoScope;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.ScoreSheet;
import java.util.List;
import java.util.Optional;

/**
 * Stands between the engine and a policy that can veto, and finds out what its vetoes depend on. A
 * veto that never reads a request's name would have been given to any name, so one refusal can go
 * on standing for a whole shape under every policy that does not look.
 */
final class VetoWatcher implements PlacementPolicy {
  private final PlacementPolicy policy;
  private final boolean keepsToShape;
  private VetoScope seen = VetoScope.NONE;

  VetoWatcher(PlacementPolicy policy) {
    this.policy = policy;
    this.keepsToShape = policy.scope() == ScoreScope.SHAPE;
  }

  VetoScope seen() {
    return seen;
  }

  @Override
  public Optional<String> veto(RequestView request, MachineView machine) {
    Optional<String> veto = policy.veto(request, machine);
    // Only a scheduler gives terms, and only a scheduler asks what was seen.
    if (veto.isPresent() && seen != VetoScope.NAME && request.terms().isPresent()) {
      seen = keepsToShape ? VetoScope.SHAPE : Comparators.max(seen, scopeOfVeto(request, machine));
    }
    return veto;
  }

  /** Asks again with a stand-in, so that the answer that counts is of the request itself. */
  private VetoScope scopeOfVeto(RequestView request, MachineView machine) {
    WatchedRequest watched = new WatchedRequest(request);
    try {
      return policy.veto(watched, machine).isPresent() ? watched.read() : VetoScope.NAME;
    } catch (RuntimeException asWhenItCastsTheView) {
      return VetoScope.NAME;
    }
  }

  @Override
  public int id() {
    return policy.id();
  }

  @Override
  public String name() {
    return policy.name();
  }

  @Override
  public ScoreScope scope() {
    return policy.scope();
  }

  @Override
  public long score(RequestView request, MachineView machine) {
    return policy.score(request, machine);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return policy.scoreParts();
  }

  @Override
  public void scoreAll(ScoreSheet sheet) {
    policy.scoreAll(sheet);
  }

  @Override
  public List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    return policy.chooseGpus(request, machine, candidates);
  }
}
