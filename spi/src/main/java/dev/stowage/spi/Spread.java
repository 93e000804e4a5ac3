package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Limits how unevenly the selected containers lie over the domains of a topology key: after
 * placing, a domain may have at most {@link #maxSkew} more than the emptiest one.
 *
 * <p>As in Kubernetes, a machine counts if it has the keys of all the request's spreads of the same
 * strength and matches the request's machine selector, even when it is tainted or cordoned.
 */
public final class Spread {
  private enum Option {
    PREFERRED,
    IGNORING_MACHINE_SELECTOR,
    HONORING_TAINTS,
    KEY_OPTIONAL
  }

  private final Selector containers;
  private final String topologyKey;
  private final int maxSkew;
  private final int minDomains;
  private final Set<Option> options;

  private Spread(
      Selector containers, String topologyKey, int maxSkew, int minDomains, Set<Option> options) {
    if (topologyKey.isBlank()) {
      throw new IllegalArgumentException("a spread's topology key is blank");
    }
    if (maxSkew < 1) {
      throw new IllegalArgumentException("maxSkew must be positive, not " + maxSkew);
    }
    if (minDomains < 1) {
      throw new IllegalArgumentException("minDomains must be positive, not " + minDomains);
    }
    this.containers = requireNonNull(containers, "containers");
    this.topologyKey = topologyKey;
    this.maxSkew = maxSkew;
    this.minDomains = minDomains;
    this.options = options;
  }

  /** A required spread. A machine without the key cannot take the request. */
  public static Spread over(String topologyKey, Selector containers, int maxSkew) {
    return new Spread(containers, topologyKey, maxSkew, 1, Set.of());
  }

  /** The same as a wish, which policies may score. */
  public Spread preferred() {
    return with(Option.PREFERRED);
  }

  /** The same as a wish that does not count against machines without the key. */
  public Spread preferredWhereLabelled() {
    return preferred().with(Option.KEY_OPTIONAL);
  }

  /** A copy under which the emptiest domain counts as 0 while there are fewer domains than this. */
  public Spread withMinDomains(int minDomains) {
    return new Spread(containers, topologyKey, maxSkew, minDomains, options);
  }

  /** A copy that also counts machines which the request's machine selector excludes. */
  public Spread ignoringMachineSelector() {
    return with(Option.IGNORING_MACHINE_SELECTOR);
  }

  /** A copy that does not count machines whose taints keep the request away. */
  public Spread honoringTaints() {
    return with(Option.HONORING_TAINTS);
  }

  private Spread with(Option option) {
    Set<Option> more = EnumSet.of(option);
    more.addAll(options);
    return new Spread(containers, topologyKey, maxSkew, minDomains, more);
  }

  /** Selects the containers to count by their labels. */
  public Selector containers() {
    return containers;
  }

  /** The machine label whose values are the domains, or {@link MachineView#ID_KEY}. */
  public String topologyKey() {
    return topologyKey;
  }

  /** The largest difference allowed between a domain and the emptiest one. */
  public int maxSkew() {
    return maxSkew;
  }

  /** See {@link #withMinDomains}; 1 unless set. */
  public int minDomains() {
    return minDomains;
  }

  /** Whether this is a hard constraint. */
  public boolean required() {
    return !options.contains(Option.PREFERRED);
  }

  /** Whether this is {@link #preferredWhereLabelled}. */
  public boolean keyOptional() {
    return options.contains(Option.KEY_OPTIONAL);
  }

  /** Whether this is {@link #ignoringMachineSelector}. */
  public boolean ignoresMachineSelector() {
    return options.contains(Option.IGNORING_MACHINE_SELECTOR);
  }

  /** Whether this is {@link #honoringTaints}. */
  public boolean honorsTaints() {
    return options.contains(Option.HONORING_TAINTS);
  }

  /**
   * Whether this machine counts, by the request's machine selector and tolerations, and by {@link
   * MachineView#DRAINING_KEY}.
   */
  public boolean counts(RequestView request, MachineView machine) {
    if (required() && machine.label(MachineView.DRAINING_KEY) != null) {
      return false;
    }
    if (!options.contains(Option.IGNORING_MACHINE_SELECTOR)
        && !request.machineSelector().matches(machine)) {
      return false;
    }
    return !options.contains(Option.HONORING_TAINTS)
        || machine.taints().stream()
            .noneMatch(taint -> taint.forbids() && !request.tolerates(taint));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Spread that
        && maxSkew == that.maxSkew
        && minDomains == that.minDomains
        && options.equals(that.options)
        && topologyKey.equals(that.topologyKey)
        && containers.equals(that.containers);
  }

  @Override
  public int hashCode() {
    return Objects.hash(containers, topologyKey, maxSkew, minDomains);
  }

  @Override
  public String toString() {
    return containers
        + " over "
        + topologyKey
        + ", skew "
        + maxSkew
        + (required() ? "" : ", preferred");
  }
}
