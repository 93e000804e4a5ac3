package dev.stowage.testkit;

import dev.stowage.core.Policies;
import dev.stowage.core.PolicyException;
import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.PlacementPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Runs the policy contract without JUnit. Not thread-safe. */
public final class PolicyVerifier {
  private final Policies known;
  private final PolicyInfo policy;
  private final Map<String, String> settings = new TreeMap<>();
  private Duration timeLimit = Duration.ofSeconds(10);
  private IntConsumer progress = done -> {};

  private PolicyVerifier(Policies known, PolicyInfo policy) {
    this.known = known;
    this.policy = policy;
  }

  /**
   * Verifies what a factory makes. It must give a new instance each time.
   *
   * @throws PolicyException if the policy's id or name is not allowed
   */
  public static PolicyVerifier of(Supplier<? extends PlacementPolicy> factory) {
    Policies known = Policies.discover();
    List<PolicyInfo> added = new ArrayList<>(known.with(factory).list());
    added.removeAll(known.list());
    return new PolicyVerifier(known, added.get(0));
  }

  /** Verifies a policy that was discovered. */
  public static PolicyVerifier of(PolicyInfo policy) {
    return new PolicyVerifier(Policies.discover(), policy);
  }

  /** Gives the policy a setting. */
  public PolicyVerifier set(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** How long one history may take before the policy is said to hang; 10 seconds unless set. */
  public PolicyVerifier timeLimit(Duration limit) {
    if (limit.toMillis() <= 0) {
      throw new IllegalArgumentException("the time limit must be at least a millisecond");
    }
    timeLimit = limit;
    return this;
  }

  /** Is told how many histories have passed, after each. */
  public PolicyVerifier onProgress(IntConsumer listener) {
    progress = listener;
    return this;
  }

  /**
   * Checks generated histories, the same ones for the same seed.
   *
   * @throws Violation for the first that breaks a rule, shrunk
   * @throws IllegalArgumentException for a setting that the policy rejects
   */
  public void check(int tries, long seed) {
    if (tries < 1) {
      throw new IllegalArgumentException("tries must be positive, not " + tries);
    }
    // The first history has the given seed itself, so one try replays a failure.
    SplittableRandom later = new SplittableRandom(seed).split();
    for (int done = 0; done < tries; done++) {
      check(new Generator(done == 0 ? seed : later.nextLong() >>> 1).script().history());
      progress.accept(done + 1);
    }
  }

  /**
   * Checks one history against every rule.
   *
   * @throws Violation if it breaks one
   */
  public void check(History history) {
    check(history, EnumSet.allOf(Rule.class));
  }

  void check(History history, Set<Rule> rules) {
    Optional<Checker.Failure> failure =
        new Checker(new Replay(known, () -> policy.newInstance(settings, 0)), rules, timeLimit)
            .smallestFailure(history);
    if (failure.isPresent()) {
      throw new Storyteller(policy, settings).tell(failure.get().history(), failure.get().breach());
    }
  }
}
