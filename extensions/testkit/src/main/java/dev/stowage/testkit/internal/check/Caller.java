package dev.stowage.testkit.internal.check;

import dev.stowage.spi.LearningPolicy;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreSheet;
import java.util.List;
import java.util.Optional;

/** How a {@link StandIn} makes its calls on a policy; unless overridden, just as they come. */
interface Caller {
  Caller PLAIN = new Caller() {};

  default Optional<String> veto(PlacementPolicy policy, RequestView request, MachineView machine) {
    return policy.veto(request, machine);
  }

  default void scoreAll(PlacementPolicy policy, ScoreSheet sheet) {
    policy.scoreAll(sheet);
  }

  default List<Integer> chooseGpus(
      PlacementPolicy policy, RequestView request, MachineView machine, List<Integer> candidates) {
    return policy.chooseGpus(request, machine, candidates);
  }

  default boolean learn(LearningPolicy policy, RequestView request) {
    return policy.learn(request);
  }
}
