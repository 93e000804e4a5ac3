package dev.stowage.spi;

import java.util.List;
import java.util.Optional;

/**
 * Ranks the machines that can take a request. The engine owns fit, hard constraints and ties: the
 * highest score wins, then the smallest machine id.
 *
 * <p>Each cluster makes its own instance and calls it from one thread at a time. Answers must
 * follow from the arguments and the {@linkplain #configure settings} alone, and a view is valid
 * only during the call that it is passed to. A policy that throws, or calls back into its cluster,
 * fails the operation and changes nothing.
 */
public interface PlacementPolicy extends Scorer {
  /** The criteria id that selects this policy: 100 or more, as 0 to 99 are kept for built-ins. */
  int id();

  /** The name that selects this policy, such as {@code least-memory-left}. Not a number. */
  String name();

  /** What this policy prefers, in a few words, for listings. */
  default String description() {
    return "";
  }

  /**
   * What scores depend on. A narrower scope is faster, and is a promise that the testkit checks.
   */
  default ScoreScope scope() {
    return ScoreScope.ANYTHING;
  }

  /** Why a machine that could take the request must not, or empty if it may. */
  default Optional<String> veto(RequestView request, MachineView machine) {
    return Optional.empty();
  }

  /**
   * The terms whose sum is the score, each of which can say what it depends on; none unless
   * overridden. This makes a policy fast where one {@link #scope} cannot describe it, as when a
   * part is normalized. The engine asks once, and if there are any, never calls {@link #scoreAll}.
   * Under the scope {@link ScoreScope#MACHINE} they must add up to {@link #score}.
   */
  default List<ScorePart> scoreParts() {
    return List.of();
  }

  /**
   * Scores all feasible machines at once. Override this to prepare something once per request, to
   * normalise over the feasible machines, or to name the parts of a score for explanations.
   *
   * <p>Under a scope narrower than {@link ScoreScope#ANYTHING}, the parts must add up to {@link
   * #score}, which the engine may call instead.
   */
  default void scoreAll(ScoreSheet sheet) {
    List<ScorePart> parts = scoreParts();
    if (parts.isEmpty()) {
      sheet.add(name(), 1, sheet.scoreEach(this));
    }
    parts.forEach(part -> part.addTo(sheet));
  }

  /**
   * Picks the devices for a GPU request on the machine that won.
   *
   * @param candidates the devices with enough room: fullest first, then by number. On a machine
   *     with GPU groups, the idle ones that lie in the fewest groups come before the other idle
   *     ones
   * @return as many different candidates as the request asks for
   */
  default List<Integer> chooseGpus(
      RequestView request, MachineView machine, List<Integer> candidates) {
    return candidates.subList(0, request.gpus().devices());
  }

  /**
   * Returns a new instance with these settings, leaving this one as it is. The engine calls this
   * once, before any scoring, and rejects a setting that is not read here.
   *
   * @throws IllegalArgumentException if a value is out of range
   */
  default PlacementPolicy configure(Settings settings) {
    return this;
  }
}
