package dev.stowage.core.internal.policy;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.PolicyException;
import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Settings;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Makes instances of one policy, and remembers what a first instance said about itself. */
public record PolicyFactory(
    Supplier<? extends PlacementPolicy> supplier,
    int id,
    String name,
    String description,
    ScoreScope scope,
    String className)
    implements PolicyInfo {

  /** Written as a package name so that a shading tool relocates it along with the classes. */
  private static final String BUILT_IN_PACKAGE = "dev.stowage.policies.builtin.";

  public static PolicyFactory of(Supplier<? extends PlacementPolicy> supplier) {
    PlacementPolicy policy = instantiate(supplier);
    String className = policy.getClass().getName();
    try {
      return new PolicyFactory(
          supplier,
          policy.id(),
          requireNonNull(policy.name(), "name() returned null"),
          requireNonNull(policy.description(), "description() returned null"),
          requireNonNull(policy.scope(), "scope() returned null"),
          className);
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      throw new PolicyException("policy " + className + " threw " + e, e);
    }
  }

  private static PlacementPolicy instantiate(Supplier<? extends PlacementPolicy> supplier) {
    try {
      return requireNonNull(supplier.get(), "the factory returned null");
    } catch (Exception
        | ServiceConfigurationError
        | LinkageError
        | AssertionError
        | StackOverflowError e) {
      throw Discovery.cannotLoad(e);
    }
  }

  public boolean builtIn() {
    return className.startsWith(BUILT_IN_PACKAGE);
  }

  @Override
  public Map<String, String> settings() {
    GivenSettings none = new GivenSettings(Map.of(), Outlook.ofSeed(0));
    configured(none);
    return none.defaultsRead();
  }

  @Override
  public PlacementPolicy newInstance() {
    return instantiate(supplier);
  }

  @Override
  public PlacementPolicy newInstance(Map<String, String> settings, long seed) {
    return newInstance(settings, Outlook.ofSeed(seed));
  }

  PlacementPolicy newInstance(Map<String, String> settings, Outlook outlook) {
    GivenSettings given = new GivenSettings(settings, outlook);
    PlacementPolicy policy = configured(given);
    Set<String> known = given.defaultsRead().keySet();
    for (String key : new TreeSet<>(settings.keySet())) {
      checkArgument(
          known.contains(key),
          "policy %s has no setting '%s'; %s",
          name,
          key,
          known.isEmpty() ? "it takes none" : "known: " + String.join(", ", known));
    }
    return policy;
  }

  private PlacementPolicy configured(Settings settings) {
    PlacementPolicy plain = instantiate(supplier);
    try {
      return requireNonNull(plain.configure(settings), "configure() returned null");
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("policy " + name + ": " + e.getMessage(), e);
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      throw new PolicyException(describe(this) + " threw " + e, e);
    }
  }

  static String describe(PolicyInfo policy) {
    return "policy %s (id %s, %s)".formatted(policy.name(), policy.id(), policy.className());
  }
}
