package dev.stowage.testkit;

import static com.google.common.base.Preconditions.checkArgument;

import dev.stowage.core.Machine;
import dev.stowage.core.Policies;
import dev.stowage.core.PolicyException;
import dev.stowage.core.PolicyInfo;
import dev.stowage.core.Request;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.internal.check.Campaign;
import dev.stowage.testkit.internal.check.Checker;
import dev.stowage.testkit.internal.check.Failure;
import dev.stowage.testkit.internal.check.Storyteller;
import dev.stowage.testkit.internal.generate.Generator;
import dev.stowage.testkit.internal.generate.OwnCluster;
import dev.stowage.testkit.internal.generate.Vocabulary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import net.jqwik.api.Arbitrary;
import org.jspecify.annotations.Nullable;

/** Runs the policy contract without JUnit. Not thread-safe. */
public final class PolicyVerifier {

  private final PolicyInfo policy;
  private final Map<String, String> settings = new TreeMap<>();
  private Duration timeLimit = Duration.ofSeconds(10);
  private IntConsumer progress = done -> {};
  private OwnCluster own = OwnCluster.NONE;

  /** Made when it is first needed, and again after anything that it depends on is set. */
  private @Nullable Checker checker;

  private PolicyVerifier(PolicyInfo policy) {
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
    return new PolicyVerifier(added.get(0));
  }

  /** Verifies a policy that was discovered. */
  public static PolicyVerifier of(PolicyInfo policy) {
    return new PolicyVerifier(policy);
  }

  /** Gives the policy a setting. Of those that are not given, some histories try other values. */
  public PolicyVerifier set(String key, String value) {
    settings.put(key, value);
    checker = null;
    return this;
  }

  /**
   * Draws half of the histories from a cluster of your own, and the rest with its label values.
   * Either collection may be empty, and is then made up.
   *
   * @throws IllegalArgumentException if a machine's id is repeated
   */
  public PolicyVerifier cluster(Collection<Machine> machines, Collection<Request> requests) {
    Set<String> ids = new HashSet<>();
    machines.forEach(
        machine -> checkArgument(ids.add(machine.id()), "machine id %s is repeated", machine.id()));
    own = new OwnCluster(List.copyOf(machines), List.copyOf(requests));
    checker = null;
    return this;
  }

  /** How long one history may take before the policy is said to hang; 10 seconds unless set. */
  public PolicyVerifier timeLimit(Duration limit) {
    if (limit.toMillis() <= 0) {
      throw new IllegalArgumentException("the time limit must be at least a millisecond");
    }
    timeLimit = limit;
    checker = null;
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
    Verification unused = verify(tries, seed);
  }

  /**
   * Does the same, and says what was tested.
   *
   * @throws Violation for the first that breaks a rule, shrunk
   * @throws IllegalArgumentException for a setting that the policy rejects
   */
  public Verification verify(int tries, long seed) {
    if (tries < 1) {
      throw new IllegalArgumentException("tries must be positive, not " + tries);
    }
    try {
      // A checker of its own, so that the account is of this run alone.
      return new Campaign(new Checker(policy, settings, own, timeLimit)).run(tries, seed, progress);
    } catch (Failure failure) {
      throw violation(failure);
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
    try {
      checker().check(history.script, rules);
    } catch (Failure failure) {
      throw violation(failure);
    }
  }

  Arbitrary<History> histories() {
    Vocabulary vocabulary = checker().vocabulary();
    return Generators.histories(seed -> new Generator(seed, vocabulary).script());
  }

  private Checker checker() {
    try {
      checker = checker == null ? new Checker(policy, settings, own, timeLimit) : checker;
      return checker;
    } catch (Failure failure) {
      throw violation(failure);
    }
  }

  private Violation violation(Failure failure) {
    Storyteller teller = new Storyteller(policy, settings, failure);
    return new Violation(
        failure.breach.rule,
        failure.script.seed(),
        teller.story(),
        teller.code(),
        failure.breach.getCause());
  }
}
