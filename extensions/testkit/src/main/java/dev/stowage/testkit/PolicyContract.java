package dev.stowage.testkit;

import java.util.Set;
import net.jqwik.api.Arbitrary;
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
  private @Nullable PolicyVerifier verifier;

  /** For subclasses. */
  protected PolicyContract() {}

  /** Usually {@code PolicyVerifier.of(MyPolicy::new)}, with any settings. */
  protected abstract PolicyVerifier verifier();

  /** See {@link Rule#NEVER_THROWS}. */
  @Property(seed = "1", shrinking = ShrinkingMode.OFF)
  public final void neverThrows(@ForAll("contractHistories") History history) {
    check(history, Rule.NEVER_THROWS);
  }

  /** See {@link Rule#WITHIN_CAPACITY}. */
  @Property(seed = "2", shrinking = ShrinkingMode.OFF)
  public final void staysWithinCapacity(@ForAll("contractHistories") History history) {
    check(history, Rule.WITHIN_CAPACITY);
  }

  /** See {@link Rule#DETERMINISTIC}. */
  @Property(seed = "3", shrinking = ShrinkingMode.OFF)
  public final void isDeterministic(@ForAll("contractHistories") History history) {
    check(history, Rule.DETERMINISTIC);
  }

  /** See {@link Rule#HONEST_SCOPE}. */
  @Property(seed = "4", shrinking = ShrinkingMode.OFF)
  public final void declaresAnHonestScope(@ForAll("contractHistories") History history) {
    check(history, Rule.HONEST_SCOPE);
  }

  /** {@link Generators#histories}, which a subclass's own properties may name too. */
  @Provide
  protected final Arbitrary<History> contractHistories() {
    return Generators.histories();
  }

  private void check(History history, Rule rule) {
    if (verifier == null) {
      verifier = verifier();
    }
    verifier.check(history, Set.of(rule));
  }
}
