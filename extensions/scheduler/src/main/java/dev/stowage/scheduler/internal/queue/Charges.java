package dev.stowage.scheduler.internal.queue;

import com.google.common.collect.ImmutableSortedSet;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.spi.Resources;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * Says what work counts as in its queues' accounts: its <i>charge</i>. That is its CPU, memory and
 * GPUs, and beyond those only what some queue limits. A count of containers and the use by
 * protected work are resources in a charge like any other, so ceilings, holds and promises keep to
 * them all alike.
 *
 * @param named the other resources that some quota names
 */
public record Charges(SortedSet<String> named, boolean countsContainers, boolean countsProtected) {
  static final Charges PLAIN = new Charges(ImmutableSortedSet.of(), false, false);

  static final String CONTAINERS = Dimensions.INTERNAL + "containers";
  private static final String PROTECTED = Dimensions.INTERNAL + "protected ";

  static Charges of(Collection<QueueSpec> queues) {
    return new Charges(
        queues.stream()
            .flatMap(
                queue ->
                    Stream.concat(
                        queue.guarantee().resources().stream(),
                        queue.ceiling().resources().stream()))
            .filter(resource -> !Dimensions.NAMES.contains(resource))
            .collect(ImmutableSortedSet.toImmutableSortedSet(Comparator.naturalOrder())),
        queues.stream().anyMatch(queue -> queue.maxRunning() != Integer.MAX_VALUE),
        queues.stream().anyMatch(queue -> !queue.protectedMayBorrow()));
  }

  public boolean isPlain() {
    return named.isEmpty() && !countsContainers && !countsProtected;
  }

  /** The resources that quotas are worked out for. */
  List<String> shared() {
    return Stream.concat(Dimensions.NAMES.stream(), named.stream()).toList();
  }

  Resources sharedPartOf(Resources amounts) {
    Resources part = Dimension.only(amounts);
    for (String resource : named) {
      part = part.with(resource, amounts.get(resource));
    }
    return part;
  }

  /** What one container is charged beyond its CPU, memory and GPUs. */
  Resources extra(Resources requested, boolean isProtected) {
    Resources shared = sharedPartOf(requested);
    Resources extra =
        shared.minus(Dimension.only(shared)).with(CONTAINERS, countsContainers ? 1 : 0);
    if (isProtected && countsProtected) {
      for (String resource : shared.with(CONTAINERS, 1).names()) {
        extra =
            extra.with(
                protectedUseOf(resource), resource.equals(CONTAINERS) ? 1 : shared.get(resource));
      }
    }
    return extra;
  }

  /**
   * The whole charge of some containers that may be evicted, and that have these amounts in all.
   */
  Resources of(Resources amounts, int containers) {
    return countsContainers
        ? sharedPartOf(amounts).with(CONTAINERS, containers)
        : sharedPartOf(amounts);
  }

  /** A ceiling that stops nothing. */
  Resources unlimited() {
    Resources most = Resources.NONE;
    for (String resource : shared()) {
      most = most.with(resource, 1);
    }
    for (String resource : most.plus(extra(most, true)).names()) {
      most = most.with(resource, ClusterCapacity.MOST);
    }
    return most;
  }

  public static String protectedUseOf(String resource) {
    return PROTECTED + resource;
  }

  /** Without the parts that stand for no resource. */
  public static Resources visible(Resources charge) {
    Resources visible = charge;
    for (String resource : charge.others().keySet()) {
      visible = resource.startsWith(Dimensions.INTERNAL) ? visible.with(resource, 0) : visible;
    }
    return visible;
  }

  static Limit limitOn(String resource, String queue, long most) {
    if (resource.equals(CONTAINERS)) {
      return new Limit(
          "max-running",
          "queue "
              + queue
              + " may run only "
              + most
              + (most == 1 ? " container" : " containers")
              + " at once");
    }
    return resource.startsWith(PROTECTED)
        ? new Limit(
            "protected-limit",
            "it cannot be evicted, and queue " + queue + " keeps such work within its guarantee")
        : Limit.ceilingOf(queue);
  }
}
