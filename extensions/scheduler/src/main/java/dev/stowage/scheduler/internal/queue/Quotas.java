package dev.stowage.scheduler.internal.queue;

import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.spi.Resources;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Turns the queues' quotas into amounts. */
final class Quotas {
  private Quotas() {}

  static void resolve(QueueNode root, Resources capacity) {
    root.guarantee = capacity;
    for (Dimension each : Dimension.ALL) {
      guarantee(root, each, each.of(capacity), each.of(capacity));
      ceiling(root, each, each.of(capacity), each.of(capacity));
    }
    capGuarantees(root);
  }

  /**
   * Children that want more than their parent has, as when machines are lost, all lose in
   * proportion.
   *
   * @param base what percentages are of: the nearest guarantee that was given
   */
  private static void guarantee(QueueNode parent, Dimension dimension, long available, long base) {
    double wanted =
        parent.children.stream().mapToDouble(child -> wanted(child, dimension, base)).sum();
    double scale = wanted > available ? available / wanted : 1;
    for (QueueNode child : parent.children) {
      long amount = roundAboveZero(wanted(child, dimension, base) * scale);
      child.guarantee = child.guarantee.with(dimension.resource, amount);
      boolean given = amount(child.spec.guarantee(), dimension, base).isPresent();
      guarantee(child, dimension, amount, given ? amount : base);
    }
  }

  private static double wanted(QueueNode queue, Dimension dimension, long base) {
    return amount(queue.spec.guarantee(), dimension, base)
        .orElseGet(
            () ->
                queue.children.stream().mapToDouble(child -> wanted(child, dimension, base)).sum());
  }

  private static void ceiling(QueueNode parent, Dimension dimension, long base, long capacity) {
    for (QueueNode child : parent.children) {
      long amount =
          Math.min(
              base,
              roundAboveZero(amount(child.spec.ceiling(), dimension, base).orElse((double) base)));
      // All of the cluster is no limit: holds count towards a ceiling, and may add up to more.
      child.account.ceiling =
          child.account.ceiling.with(
              dimension.resource, amount >= capacity ? ClusterCapacity.MOST : amount);
      ceiling(child, dimension, amount, capacity);
    }
  }

  private static void capGuarantees(QueueNode queue) {
    queue.guarantee =
        Dimension.each(each -> Math.min(each.of(queue.guarantee), each.of(queue.account.ceiling)));
    queue.children.forEach(Quotas::capGuarantees);
  }

  private static OptionalDouble amount(Quota quota, Dimension dimension, long base) {
    OptionalLong amount = quota.amountOf(dimension.resource);
    if (amount.isPresent()) {
      return OptionalDouble.of((double) amount.getAsLong());
    }
    return quota.percentOf(dimension.resource).stream()
        .map(percent -> base * percent / 100)
        .findAny();
  }

  private static long roundAboveZero(double amount) {
    return amount > 0 ? Math.max(1, Math.round(amount)) : 0;
  }
}
