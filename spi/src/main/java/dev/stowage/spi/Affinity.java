package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Asks to share a domain, such as a zone or a machine, with other containers, or not to.
 *
 * <p>Required affinities follow Kubernetes. All of a request's {@link #with} selectors must be met
 * by one and the same container. If there is none yet and the request meets them itself, it may go
 * to any machine that has the keys. {@link #apartFrom} holds in both directions, and never against
 * a machine without the key.
 */
public final class Affinity {
  private final boolean apart;
  private final Selector containers;
  private final String topologyKey;
  private final int weight;

  private Affinity(boolean apart, Selector containers, String topologyKey, int weight) {
    if (topologyKey.isBlank()) {
      throw new IllegalArgumentException("an affinity's topology key is blank");
    }
    this.apart = apart;
    this.containers = requireNonNull(containers, "containers");
    this.topologyKey = topologyKey;
    this.weight = weight;
  }

  /** Requires a domain that has one of the selected containers. */
  public static Affinity with(Selector containers, String topologyKey) {
    return new Affinity(false, containers, topologyKey, 0);
  }

  /** Requires a domain that has none of the selected containers, and keeps them out of it. */
  public static Affinity apartFrom(Selector containers, String topologyKey) {
    return new Affinity(true, containers, topologyKey, 0);
  }

  /** The same as a wish with a positive weight, which policies may score. */
  public Affinity preferred(int weight) {
    if (weight < 1) {
      throw new IllegalArgumentException("an affinity's weight must be positive, not " + weight);
    }
    return new Affinity(apart, containers, topologyKey, weight);
  }

  /** Whether this is anti-affinity. */
  public boolean apart() {
    return apart;
  }

  /** Selects the other containers by their labels. */
  public Selector containers() {
    return containers;
  }

  /** The machine label whose values are the domains, or {@link MachineView#ID_KEY}. */
  public String topologyKey() {
    return topologyKey;
  }

  /** Whether this is a hard constraint. */
  public boolean required() {
    return weight == 0;
  }

  /** The strength of a wish; 0 when required. */
  public int weight() {
    return weight;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Affinity that
        && apart == that.apart
        && weight == that.weight
        && topologyKey.equals(that.topologyKey)
        && containers.equals(that.containers);
  }

  @Override
  public int hashCode() {
    return Objects.hash(apart, containers, topologyKey, weight);
  }

  @Override
  public String toString() {
    return (apart ? "apart from " : "with ")
        + containers
        + " by "
        + topologyKey
        + (required() ? "" : ", weight " + weight);
  }
}
