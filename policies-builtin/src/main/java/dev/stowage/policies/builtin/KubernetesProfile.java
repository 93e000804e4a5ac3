package dev.stowage.policies.builtin;

import com.google.auto.service.AutoService;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import java.util.List;

/**
 * The scores of kube-scheduler 1.34's default profile, under its plug-ins' names and weights. Each
 * part is 0 to 100 before weighting, and one that has nothing to say is left out, as it is there.
 */
@AutoService(PlacementPolicy.class)
public final class KubernetesProfile extends BuiltinPolicy {
  static final int TOP = 100;

  private static final List<ScorePart> PARTS =
      List.of(
          ResourceScores.FIT,
          ResourceScores.BALANCE,
          NodeScores.TAINTS,
          NodeScores.AFFINITY,
          SpreadScores.PART,
          PodAffinityScores.PART,
          ImageScores.PART);

  public KubernetesProfile() {
    super(5, "kubernetes", "what kube-scheduler's default profile prefers", ScoreScope.ANYTHING);
  }

  /** Only the two resource parts, as the others are relative to the feasible machines. */
  @Override
  public long score(RequestView request, MachineView machine) {
    return ResourceScores.leastAllocated(request, machine)
        + ResourceScores.balanced(request, machine);
  }

  @Override
  public List<ScorePart> scoreParts() {
    return PARTS;
  }
}
