package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One named term of a policy's score, which can say what it depends on. The engine then remembers
 * each machine's score and asks again only when that machine changes, even if the part is
 * normalized or the policy's other parts depend on anything. Immutable.
 *
 * <pre>{@code
 * ScorePart.of("roomy", 1, (request, machine) -> machine.free().milliCpu())
 *     .dependsOnMachineAlone()
 *     .normalized(Normalizer.PERCENT_OF_RANGE)
 * }</pre>
 *
 * @see PlacementPolicy#scoreParts
 */
public final class ScorePart {
  private final String name;
  private final long weight;
  private final Function<ScoreSheet, long[]> scores;
  private final @Nullable Scorer scorer;
  private final @Nullable Set<RequestField> fields;
  private final @Nullable Normalizer normalizer;
  private final @Nullable BiPredicate<RequestView, ClusterView> condition;

  private ScorePart(
      String name,
      long weight,
      Function<ScoreSheet, long[]> scores,
      @Nullable Scorer scorer,
      @Nullable Set<RequestField> fields,
      @Nullable Normalizer normalizer,
      @Nullable BiPredicate<RequestView, ClusterView> condition) {
    this.name = requireNonNull(name, "name");
    this.weight = weight;
    this.scores = requireNonNull(scores, "scores");
    this.scorer = scorer;
    this.fields = fields;
    this.normalizer = normalizer;
    this.condition = condition;
  }

  /** Adds {@code weight} times the scorer's answer. */
  public static ScorePart of(String name, long weight, Scorer scorer) {
    requireNonNull(scorer, "scorer");
    return new ScorePart(name, weight, sheet -> sheet.scoreEach(scorer), scorer, null, null, null);
  }

  /**
   * A part that scores all feasible machines at once, and may read the whole cluster. It is never
   * cached, so say {@link #when} it has anything to add.
   *
   * @param scores returns a new array with a score for each of the sheet's machines, and adds
   *     nothing to the sheet itself
   */
  public static ScorePart ofAll(String name, long weight, Function<ScoreSheet, long[]> scores) {
    return new ScorePart(name, weight, scores, null, null, null, null);
  }

  /**
   * A copy which promises that its scorer reads only the machine and these fields of the request,
   * with any that were named before. Requests that differ in other fields then share what is
   * remembered. The testkit checks the promise on the machines that it generates.
   *
   * @throws IllegalStateException for a part made by {@link #ofAll}
   */
  public ScorePart dependsOn(RequestField field, RequestField... more) {
    return reading(EnumSet.of(field, more));
  }

  /** The same for a scorer that reads nothing of the request. */
  public ScorePart dependsOnMachineAlone() {
    return reading(EnumSet.noneOf(RequestField.class));
  }

  private ScorePart reading(Set<RequestField> read) {
    if (scorer == null) {
      throw new IllegalStateException(
          "part "
              + name
              + " scores all machines at once, so it cannot be cached; use ScorePart.of");
    }
    if (fields != null) {
      read.addAll(fields);
    }

    return new ScorePart(
        name, weight, scores, scorer, Collections.unmodifiableSet(read), normalizer, condition);
  }

  /**
   * A copy whose scores are rescaled before they are weighted. That depends on which other machines
   * are feasible, so the policy's scope must be {@link ScoreScope#ANYTHING}. A request costs a look
   * at each feasible machine whose score is not 0, so let 0 be the usual score if there is one.
   */
  public ScorePart normalized(Normalizer normalizer) {
    return new ScorePart(
        name, weight, scores, scorer, fields, requireNonNull(normalizer, "normalizer"), condition);
  }

  /**
   * A copy that is left out of a decision, and of its explanation, unless the condition holds. The
   * condition is asked at each decision and may read anything, so the policy's scope must be {@link
   * ScoreScope#ANYTHING}.
   */
  public ScorePart when(BiPredicate<RequestView, ClusterView> condition) {
    requireNonNull(condition, "condition");
    return new ScorePart(
        name,
        weight,
        scores,
        scorer,
        fields,
        normalizer,
        this.condition == null ? condition : this.condition.and(condition));
  }

  /** What explanations call it. */
  public String name() {
    return name;
  }

  /** What its scores are multiplied by. */
  public long weight() {
    return weight;
  }

  /** Its scorer; empty for a part made by {@link #ofAll}. */
  public Optional<Scorer> scorer() {
    return Optional.ofNullable(scorer);
  }

  /** What it {@link #dependsOn}; empty if it did not say. */
  public Optional<Set<RequestField>> fields() {
    return Optional.ofNullable(fields);
  }

  /** How it is {@link #normalized}, if it is. */
  public Optional<Normalizer> normalizer() {
    return Optional.ofNullable(normalizer);
  }

  /** Whether it counts in this decision; see {@link #when}. */
  public boolean appliesTo(RequestView request, ClusterView cluster) {
    return condition == null || condition.test(request, cluster);
  }

  /** Scores the sheet's machines and adds the result to it, if the part applies. */
  public void addTo(ScoreSheet sheet) {
    if (!appliesTo(sheet.request(), sheet.cluster())) {
      return;
    }
    long[] values = scores.apply(sheet);
    if (normalizer != null) {
      long least = Long.MAX_VALUE;
      long most = Long.MIN_VALUE;
      for (long value : values) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
      for (int i = 0; i < values.length; i++) {
        values[i] = normalizer.normalize(values[i], least, most);
      }
    }
    sheet.add(name, weight, values);
  }

  /**
   * Its scorer, for one machine with no others in sight.
   *
   * @throws IllegalStateException if the part has no value for a machine alone
   */
  Scorer alone() {
    if (scorer == null || normalizer != null || condition != null) {
      String what =
          normalizer != null
              ? "is normalized"
              : scorer == null ? "scores all machines at once" : "has a condition";
      throw new IllegalStateException(
          "part " + name + " " + what + ", so the scope must be ANYTHING");
    }
    return scorer;
  }

  @Override
  public String toString() {
    return name;
  }
}
