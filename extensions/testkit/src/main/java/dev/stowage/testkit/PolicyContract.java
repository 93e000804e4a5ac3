package dev.stowage.testkit;

import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.jspecify.annotations.Nullable;

/**
 * The whole contract as jqwik properties: extend this and say which policy.
 *
 * <p>The seeds are fixed, so a build gives the same verdict each time. Each property tries jqwik's
 * default of 1,000 histories; {@code @PropertyDefaults(tries = n)} on the subclass changes that.
 * The verifier shrinks a failure itself, so jqwik's shrinking is off.
 */
public abstract class PolicyContract {
  private static final int TRIES_FOR_THE_REPORT = 500;

  private @Nullable PolicyVerifier verifier;

  /** For subclasses. */
  protected PolicyContract() {}

  /** Usually {@code PolicyVerifier.of(MyPolicy::new)}, with any settings. */
  protected abstract PolicyVerifier verifier();

  /** See {@link Rule#NEVER_THROWS}. */
  @Property(seed = "1", shrinking = ShrinkingMode.OFF)
  public final void neverThrows(@ForAll("historiesForThePolicy") History history) {
    check(history, Rule.NEVER_THROWS);
  }

  /** See {@link Rule#WITHIN_CAPACITY}. */
  @Property(seed = "2", shrinking = ShrinkingMode.OFF)
  public final void staysWithinCapacity(@ForAll("historiesForThePolicy") History history) {
    check(history, Rule.WITHIN_CAPACITY);
  }

  /** See {@link Rule#DETERMINISTIC}. */
  @Property(seed = "3", shrinking = ShrinkingMode.OFF)
  public final void isDeterministic(@ForAll("historiesForThePolicy") History history) {
    check(history, Rule.DETERMINISTIC);
  }

  /** See {@link Rule#HONEST_SCOPE}. */
  @Property(seed = "4", shrinking = ShrinkingMode.OFF)
  public final void declaresAnHonestScope(@ForAll("historiesForThePolicy") History history) {
    check(history, Rule.HONEST_SCOPE);
  }

  /** See {@link Rule#SCORES}. This also prints what was tested, and any warnings. */
  @Example
  public final void isAskedToScore() {
    System.out.println(theVerifier().verify(TRIES_FOR_THE_REPORT, 5).report());
  }

  /** Histories that have what the policy reads. */
  @Provide
  final Arbitrary<History> historiesForThePolicy() {
    return theVerifier().histories();
  }

  /** {@link Generators#histories}, which a subclass's own properties may name. */
  @Provide
  protected final Arbitrary<History> contractHistories() {
    return Generators.histories();
  }

  private void check(History history, Rule rule) {
    theVerifier().check(history, Set.of(rule));
  }

  private PolicyVerifier theVerifier() {
    if (verifier == null) {
      verifier = verifier();
    }
    return verifier;
  }
}
