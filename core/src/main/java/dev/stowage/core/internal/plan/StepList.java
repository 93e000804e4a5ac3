package dev.stowage.core.internal.plan;

import dev.stowage.core.Plan;
import java.util.ArrayList;
import java.util.List;

/** A plan. */
public record StepList(List<Step> steps) implements Plan {
  /** Collects steps. */
  public static final class Recorder extends StepFactory<Plan.Builder> implements Plan.Builder {
    private final List<Step> steps = new ArrayList<>();

    @Override
    protected Plan.Builder accept(Step step) {
      steps.add(step);
      return this;
    }

    @Override
    public Plan.Builder expect(String name, long incarnation) {
      return accept(new Expect(name, incarnation));
    }

    @Override
    public Plan build() {
      return new StepList(List.copyOf(steps));
    }
  }
}
