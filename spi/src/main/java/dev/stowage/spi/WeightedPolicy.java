package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * A policy that is a weighted sum of named scorers, behind any number of filters. Explanations show
 * each part under its name. A subclass passes its {@link #part}s, {@link #normalized} parts and
 * {@link #filter}s to the constructor.
 */
public abstract class WeightedPolicy implements PlacementPolicy {

  /** A part of the sum, or a filter. */
  public sealed interface Ingredient {}

  private record Part(ScorePart part) implements Ingredient {}

  private record Filter(String reason, BiPredicate<RequestView, MachineView> passes)
      implements Ingredient {}

  private final int id;
  private final String name;
  private final List<ScorePart> parts = new ArrayList<>();
  private final List<Filter> filters = new ArrayList<>();

  /**
   * Takes the policy's id and name, then its parts and filters.
   *
   * @throws IllegalArgumentException if two parts have one name
   */
  protected WeightedPolicy(int id, String name, Ingredient... ingredients) {
    this.id = id;
    this.name = name;
    for (Ingredient ingredient : ingredients) {
      if (ingredient instanceof Part part) {
        add(part.part);
      } else {
        filters.add((Filter) requireNonNull(ingredient));
      }
    }
  }

  private void add(ScorePart part) {
    if (parts.stream().anyMatch(earlier -> earlier.name().equals(part.name()))) {
      throw new IllegalArgumentException("policy " + name + " has two parts named " + part.name());
    }
    parts.add(part);
  }

  /** Adds a part, which can say what it depends on and so be cached. */
  protected static Ingredient part(ScorePart part) {
    return new Part(requireNonNull(part, "part"));
  }

  /** Adds {@code weight} times the scorer's answer. */
  protected static Ingredient part(String name, long weight, Scorer scorer) {
    return part(ScorePart.of(name, weight, scorer));
  }

  /**
   * Adds {@code weight} times the scorer's answer, stretched so that the worst feasible machine
   * gets 0 and the best 100; all get 0 if they tie. This puts parts in different units on one
   * scale. It looks at other machines, so the policy's scope must stay {@link ScoreScope#ANYTHING}.
   */
  protected static Ingredient normalized(String name, long weight, Scorer scorer) {
    return part(ScorePart.of(name, weight, scorer).normalized(Normalizer.PERCENT_OF_RANGE));
  }

  /** Vetoes, with this reason, the machines that do not pass. */
  protected static Ingredient filter(String reason, BiPredicate<RequestView, MachineView> passes) {
    return new Filter(reason, passes);
  }

  @Override
  public final int id() {
    return id;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Optional<String> veto(RequestView request, MachineView machine) {
    for (Filter filter : filters) {
      if (!filter.passes.test(request, machine)) {
        return Optional.of(filter.reason);
      }
    }
    return Optional.empty();
  }

  /**
   * The weighted sum for one machine.
   *
   * @throws IllegalStateException if a part has no value for a machine alone, as when it is
   *     normalized
   */
  @Override
  public final long score(RequestView request, MachineView machine) {
    long total = 0;
    for (ScorePart part : parts) {
      total =
          Math.addExact(
              total, Math.multiplyExact(part.weight(), part.alone().score(request, machine)));
    }
    return total;
  }

  @Override
  public final List<ScorePart> scoreParts() {
    if (scope() != ScoreScope.ANYTHING) {
      parts.forEach(ScorePart::alone);
    }
    return List.copyOf(parts);
  }

  @Override
  public final void scoreAll(ScoreSheet sheet) {
    scoreParts().forEach(part -> part.addTo(sheet));
  }
}
