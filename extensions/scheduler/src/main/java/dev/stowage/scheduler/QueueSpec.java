package dev.stowage.scheduler;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.internal.shared.Siblings;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue and those under it. Work goes to leaves. Immutable. */
public final class QueueSpec {
  /** How a leaf orders work of equal priority. */
  public enum Order {
    /** By arrival. */
    FIFO,
    /** By arrival, counted as 10 minutes later for each largest machine's worth that it needs. */
    SIZE_WEIGHTED,
    /** The application with the least dominant share first. Work with none counts as one. */
    FAIR,
    /**
     * The shortest time limit first, and work with none last. Work that has waited 30 times its
     * limit, or 60 hours, goes before all that has not.
     */
    SHORTEST_FIRST
  }

  /** How much a queue may take back from others by preemption. */
  public enum Reclaim {
    /** Up to its guarantee. */
    GUARANTEE,
    /**
     * Also up to its {@linkplain QueueFigures#fairShare fair share}, from queues that are above
     * theirs.
     */
    FAIR_SHARE
  }

  private static final int MAX_DEPTH = 32;

  private record Terms(
      Quota guarantee,
      Quota ceiling,
      double weight,
      Order order,
      Resources maxContainer,
      boolean preemptible,
      boolean soleTenant,
      int maxWaiting,
      int maxShapes,
      int maxRunning,
      boolean protectedMayBorrow,
      Reclaim reclaim) {}

  private final String name;
  private final Terms terms;
  private final List<QueueSpec> children;
  private final int depth;

  private QueueSpec(String name, Terms terms, List<QueueSpec> children) {
    this.name = name;
    this.terms = terms;
    this.children = children;
    this.depth = 1 + children.stream().mapToInt(child -> child.depth).max().orElse(0);
    checkArgument(depth <= MAX_DEPTH, "queues may be nested at most %s deep", MAX_DEPTH);
  }

  /** Starts a queue. Its name has no dot. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** Its name among its siblings. */
  public String name() {
    return name;
  }

  /** What it may take back by preemption. */
  public Quota guarantee() {
    return terms.guarantee;
  }

  /** The most that it may use. */
  public Quota ceiling() {
    return terms.ceiling;
  }

  /** Its weight beside its siblings. */
  public double weight() {
    return terms.weight;
  }

  /** How it orders work, if it is a leaf. */
  public Order order() {
    return terms.order;
  }

  /** The largest container that it takes. A zero amount is no cap. */
  public Resources maxContainer() {
    return terms.maxContainer;
  }

  /** Whether its work may be evicted. */
  public boolean preemptible() {
    return terms.preemptible;
  }

  /** Whether its work shares no machine with any other. */
  public boolean soleTenant() {
    return terms.soleTenant;
  }

  /** Its cap on waiting containers; {@link Integer#MAX_VALUE} for none. */
  public int maxWaiting() {
    return terms.maxWaiting;
  }

  /** Its cap on different shapes among them; {@link Integer#MAX_VALUE} for none. */
  public int maxShapes() {
    return terms.maxShapes;
  }

  /** Its cap on running containers; {@link Integer#MAX_VALUE} for none. */
  public int maxRunning() {
    return terms.maxRunning;
  }

  /** Whether its work that cannot be evicted may go beyond its guarantee. */
  public boolean protectedMayBorrow() {
    return terms.protectedMayBorrow;
  }

  /** How much it may take back. */
  public Reclaim reclaim() {
    return terms.reclaim;
  }

  /** The queues under it. */
  public List<QueueSpec> children() {
    return children;
  }

  /** A builder that has its name, its terms and its children. */
  public Builder toBuilder() {
    Builder builder =
        new Builder(name)
            .guarantee(terms.guarantee)
            .ceiling(terms.ceiling)
            .weight(terms.weight)
            .order(terms.order)
            .maxContainer(terms.maxContainer)
            .preemptible(terms.preemptible)
            .soleTenant(terms.soleTenant)
            .maxWaiting(terms.maxWaiting)
            .maxShapes(terms.maxShapes)
            .maxRunning(terms.maxRunning)
            .protectedMayBorrow(terms.protectedMayBorrow)
            .reclaim(terms.reclaim);
    return builder.children(children);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof QueueSpec that
        && name.equals(that.name)
        && terms.equals(that.terms)
        && children.equals(that.children);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, terms, children);
  }

  @Override
  public String toString() {
    return name;
  }

  /**
   * Builds a {@link QueueSpec}. Caps and safety from preemption also hold for the queues under it.
   * A bad argument throws {@link IllegalArgumentException}.
   */
  public static final class Builder {
    private final String name;
    private final List<QueueSpec> children = new ArrayList<>();
    private Quota guarantee = Quota.NONE;
    private Quota ceiling = Quota.NONE;
    private double weight = 1;
    private Order order = Order.FIFO;
    private Resources maxContainer = Resources.NONE;
    private boolean preemptible = true;
    private boolean soleTenant;
    private int maxWaiting = Integer.MAX_VALUE;
    private int maxShapes = Integer.MAX_VALUE;
    private int maxRunning = Integer.MAX_VALUE;
    private boolean protectedMayBorrow = true;
    private Reclaim reclaim = Reclaim.GUARANTEE;

    private Builder(String name) {
      checkArgument(
          !name.isBlank() && !name.contains(".") && !name.equals("root"),
          "a queue's name cannot be blank, be root or have a dot: \"%s\"",
          name);
      this.name = name;
    }

    /**
     * What it may take back by preemption; unless set, the sum of its children's. A percentage is
     * of the nearest guarantee above it, or of the cluster.
     */
    public Builder guarantee(Quota guarantee) {
      this.guarantee = requireNonNull(guarantee, "guarantee");
      return this;
    }

    /** The most that it may use. A percentage is of the parent's ceiling, or of the cluster. */
    public Builder ceiling(Quota ceiling) {
      this.ceiling = requireNonNull(ceiling, "ceiling");
      return this;
    }

    /** Its weight beside its siblings once guarantees are met; 1 unless set. */
    public Builder weight(double weight) {
      checkArgument(
          weight >= 1e-9 && weight <= 1e9,
          "queue %s: a weight must be from 1e-9 to 1e9, not %s",
          name,
          weight);
      this.weight = weight;
      return this;
    }

    /** How a leaf orders work; {@link Order#FIFO} unless set. */
    public Builder order(Order order) {
      this.order = requireNonNull(order, "order");
      return this;
    }

    /** Rejects containers that need more than this. A zero amount is no cap. */
    public Builder maxContainer(Resources size) {
      checkArgument(!size.anyNegative(), "queue %s: a container's size cannot be negative", name);
      this.maxContainer = size;
      return this;
    }

    /** Whether its work may be evicted; true unless set. */
    public Builder preemptible(boolean preemptible) {
      this.preemptible = preemptible;
      return this;
    }

    /**
     * Whether a machine that runs its work, or that of the queues under it, runs no other
     * container; false unless set. It cannot be changed while the queue has work.
     */
    public Builder soleTenant(boolean soleTenant) {
      this.soleTenant = soleTenant;
      return this;
    }

    /** Rejects work beyond this many waiting containers. */
    public Builder maxWaiting(int containers) {
      checkArgument(containers > 0, "queue %s: the cap on waiting work must be positive", name);
      this.maxWaiting = containers;
      return this;
    }

    /** Rejects work beyond this many different requests, names aside, among those that wait. */
    public Builder maxShapes(int shapes) {
      checkArgument(shapes > 0, "queue %s: the cap on shapes must be positive", name);
      this.maxShapes = shapes;
      return this;
    }

    /** Keeps work waiting while this many containers run under it. With 0, none starts. */
    public Builder maxRunning(int containers) {
      checkArgument(containers >= 0, "queue %s: the cap on running work cannot be negative", name);
      this.maxRunning = containers;
      return this;
    }

    /**
     * Whether the work under it that cannot be evicted may, in all, go beyond its guarantee; true
     * unless set.
     */
    public Builder protectedMayBorrow(boolean mayBorrow) {
      this.protectedMayBorrow = mayBorrow;
      return this;
    }

    /**
     * How much it, and each queue under it, may take back; {@link Reclaim#GUARANTEE} unless set.
     */
    public Builder reclaim(Reclaim reclaim) {
      this.reclaim = requireNonNull(reclaim, "reclaim");
      return this;
    }

    /** Adds a queue under it. */
    public Builder child(QueueSpec child) {
      children.add(requireNonNull(child, "child"));
      return this;
    }

    /** The queues under it, in place of any that it has. */
    public Builder children(List<QueueSpec> all) {
      children.clear();
      all.forEach(this::child);
      return this;
    }

    /**
     * The queue.
     *
     * @throws IllegalArgumentException if two children have one name, their guarantees come to more
     *     than 100%, or its own is above its ceiling
     */
    public QueueSpec build() {
      Siblings.check(children);
      for (String resource : guarantee.resources()) {
        checkArgument(
            guarantee.amountOf(resource).orElse(0)
                <= ceiling.amountOf(resource).orElse(Long.MAX_VALUE),
            "queue %s: its guarantee of %s is above its ceiling",
            name,
            resource);
      }
      return new QueueSpec(
          name,
          new Terms(
              guarantee,
              ceiling,
              weight,
              order,
              maxContainer,
              preemptible,
              soleTenant,
              maxWaiting,
              maxShapes,
              maxRunning,
              protectedMayBorrow,
              reclaim),
          List.copyOf(children));
    }
  }
}
