package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * A policy that is a weighted sum of named scorers, behind any number of filters. Explanations show
 * each part under its name. A subclass passes its {@link #part}s, {@link #normalized} parts and
 * {@link #filter}s to the constructor.
 */
public abstract class WeightedPolicy implements PlacementPolicy {
  private static final int TOP = 100;

  /** A part of the sum, or a filter. */
  public sealed interface Ingredient {}

  private record Part(String name, long weight, Scorer scorer, boolean normalized)
      implements Ingredient {}

  private record Filter(String reason, BiPredicate<RequestView, MachineView> passes)
      implements Ingredient {}

  private final int id;
  private final String name;
  private final List<Part> parts = new ArrayList<>();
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
      if (!(ingredient instanceof Part part)) {
        filters.add((Filter) requireNonNull(ingredient));
      } else if (parts.stream().noneMatch(earlier -> earlier.name.equals(part.name))) {
        parts.add(part);
      } else {
        throw new IllegalArgumentException("policy " + name + " has two parts named " + part.name);
      }
    }
  }

  /** Adds {@code weight} times the scorer's answer. */
  protected static Ingredient part(String name, long weight, Scorer scorer) {
    return new Part(name, weight, scorer, false);
  }

  /**
   * Adds {@code weight} times the scorer's answer, stretched so that the worst feasible machine
   * gets 0 and the best 100; all get 0 if they tie. This puts parts in different units on one
   * scale. It looks at other machines, so the policy's scope must stay {@link ScoreScope#ANYTHING}.
   */
  protected static Ingredient normalized(String name, long weight, Scorer scorer) {
    return new Part(name, weight, scorer, true);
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
   * @throws IllegalStateException if a part is normalized, as it has no value for a machine alone
   */
  @Override
  public final long score(RequestView request, MachineView machine) {
    long total = 0;
    for (Part part : parts) {
      if (part.normalized) {
        throw needsAllMachines(part);
      }
      total =
          Math.addExact(
              total, Math.multiplyExact(part.weight, part.scorer.score(request, machine)));
    }
    return total;
  }

  @Override
  public final void scoreAll(ScoreSheet sheet) {
    for (Part part : parts) {
      long[] scores = sheet.scoreEach(part.scorer);
      if (part.normalized) {
        if (scope() != ScoreScope.ANYTHING) {
          throw needsAllMachines(part);
        }
        stretch(scores);
      }
      sheet.add(part.name, part.weight, scores);
    }
  }

  private static IllegalStateException needsAllMachines(Part part) {
    return new IllegalStateException(
        "part " + part.name + " is normalized, so the scope must be ANYTHING");
  }

  private static void stretch(long[] scores) {
    long worst = Arrays.stream(scores).min().orElseThrow();
    double range = distance(worst, Arrays.stream(scores).max().orElseThrow());
    Arrays.setAll(
        scores, i -> range == 0 ? 0 : Math.round(TOP * distance(worst, scores[i]) / range));
  }

  /** Two longs can be further apart than a long can say. */
  private static double distance(long low, long high) {
    return high - low >= 0 ? (double) (high - low) : (double) high - (double) low;
  }
}
