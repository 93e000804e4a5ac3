package dev.stowage.testkit.internal.history;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What a history is made of.
 *
 * @param seed the one that it was drawn from; empty if it was written out
 */
public record Script(OptionalLong seed, Setup setup, List<Machine> machines, List<Step> steps) {
  /**
   * What the policy is configured with.
   *
   * @param withMix whether it is told of the requests that will be placed
   * @param settings those beyond what its author gave
   */
  public record Setup(long policySeed, boolean withMix, Map<String, String> settings) {
    public static final Setup PLAIN = new Setup(0, false, Map.of());

    /** Each with one thing fewer. */
    List<Setup> plainer() {
      List<Setup> plainer =
          new ArrayList<>(
              List.of(new Setup(0, withMix, settings), new Setup(policySeed, false, settings)));
      for (String key : settings.keySet()) {
        plainer.add(
            new Setup(
                policySeed,
                withMix,
                ImmutableMap.copyOf(Maps.filterKeys(settings, each -> !each.equals(key)))));
      }
      plainer.removeIf(this::equals);
      return plainer;
    }
  }

  public Script withSetup(Setup other) {
    return new Script(seed, other, machines, steps);
  }

  Script withMachines(List<Machine> others) {
    return new Script(seed, setup, others, steps);
  }

  public Script withSteps(List<Step> others) {
    return new Script(seed, setup, machines, others);
  }

  public Script edited(Edit edit) {
    return new Script(
        seed,
        setup,
        machines.stream().map(edit::machine).toList(),
        steps.stream().map(step -> step.edited(edit)).toList());
  }

  /** The requests that the policy is asked to place, in order. */
  public List<Request> requests() {
    return steps.stream()
        .flatMap(
            step -> step instanceof Step.Place place ? Stream.of(place.request()) : Stream.empty())
        .toList();
  }

  /** An expression that builds the history. */
  public String code() {
    List<String> calls = new ArrayList<>();
    if (setup.policySeed != 0) {
      calls.add("." + JavaSource.call("withSeed", setup.policySeed));
    }
    if (setup.withMix) {
      calls.add(".withMix()");
    }
    steps.forEach(step -> calls.add(step.code()));
    return machines.stream()
            .map(machine -> "\n        " + Recipes.of(machine).code())
            .collect(joining(",", "History.on(", ")"))
        + calls.stream().map(call -> "\n    " + call).collect(joining());
  }
}
