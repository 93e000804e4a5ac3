package dev.stowage.scheduler.internal.queue;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.internal.model.ClusterCapacity;
import dev.stowage.scheduler.internal.model.Dimension;
import dev.stowage.scheduler.internal.model.Rejected;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tree of its own, with use but no work, that is ranked as {@link FairOrder} ranks. */
public final class CopiedShares implements QueueShares {
  private record LeafBid(String leaf, Resources amounts, int asked, long arrival) implements Bid {}

  private final QueueTree tree;

  private CopiedShares(QueueTree tree) {
    this.tree = tree;
  }

  public static QueueShares of(List<QueueSpec> queues, Resources capacity) {
    QueueTree.leafPaths(queues);
    QueueTree tree = new QueueTree(1);
    tree.configure(List.copyOf(queues));
    QueueTree sized = tree.on(resource -> Math.min(ClusterCapacity.MOST, capacity.get(resource)));
    sized.all().forEach(queue -> keepCeiling(queue, sized.root.guarantee));
    return new CopiedShares(sized);
  }

  /**
   * A scheduler takes a ceiling of all that it has for none, but this may count more than the
   * capacity.
   */
  private static void keepCeiling(QueueNode queue, Resources capacity) {
    Quota given = queue.spec.ceiling();
    for (String resource : given.resources()) {
      if (given.percentOf(resource).orElse(0) < 100) {
        Account account = queue.account;
        account.ceiling =
            account.ceiling.with(
                resource, Math.min(account.ceiling.get(resource), capacity.get(resource)));
        account.limited = true;
      }
    }
  }

  public static QueueShares of(QueueTree real) {
    QueueTree copy = real.on(real.capacity()::get);
    real.all().forEach(queue -> copy.sameAs(queue).account.use = queue.account.projected());
    return new CopiedShares(copy);
  }

  private QueueNode queue(String path) {
    QueueNode queue = tree.find(path);
    checkArgument(queue != null, "there is no queue %s", path);
    return queue;
  }

  @Override
  public List<String> leaves() {
    return tree.leaves().stream().map(leaf -> leaf.path).toList();
  }

  @Override
  public String leafFor(@Nullable String queue) {
    try {
      return tree.leafFor(queue).path;
    } catch (Rejected unknown) {
      throw new IllegalArgumentException(unknown.getMessage(), unknown);
    }
  }

  private Resources charge(Resources amounts, int containers) {
    return tree.charges().of(amounts, containers);
  }

  @Override
  public void add(String leaf, Resources amounts, int containers) {
    Resources charge = charge(amounts, containers);
    for (Account account : queue(leaf).accounts) {
      account.use = account.use.plus(charge);
    }
  }

  @Override
  public Resources use(String queue) {
    return Charges.visible(queue(queue).account.use);
  }

  @Override
  public Resources guarantee(String queue) {
    return queue(queue).guarantee;
  }

  @Override
  public Resources ceiling(String queue) {
    return Dimension.min(queue(queue).account.ceiling, tree.root.guarantee);
  }

  @Override
  public boolean admits(String queue, Resources amounts, int containers) {
    for (Account account : queue(queue).accounts) {
      if (account.limited && !Dimension.fits(charge(amounts, containers), account.room())) {
        return false;
      }
    }
    return true;
  }

  @Override
  public Resources allowed(String leaf, Resources amounts) {
    Resources allowed = amounts;
    for (Account account : queue(leaf).accounts) {
      for (String resource : account.limited ? charge(amounts, 0).names() : List.<String>of()) {
        allowed =
            allowed.with(
                resource,
                Math.min(allowed.get(resource), Math.max(0, account.room().get(resource))));
      }
    }
    return allowed;
  }

  @Override
  public Resources owed(String leaf, Resources amounts, String other) {
    QueueNode own = queue(leaf).branchApartFrom(queue(other));
    QueueNode theirs = queue(other).branchApartFrom(queue(leaf));
    Resources owed = amounts;
    for (String resource : own.guarantee.names()) {
      owed =
          owed.with(
              resource,
              Math.min(
                  owed.get(resource),
                  Math.max(0, own.guarantee.minus(own.account.use).get(resource))));
    }
    Resources charge = charge(owed, 0);
    return own != theirs
            && Dimension.overlap(own.guarantee, charge)
            && !theirs.covers(charge, theirs.account.use)
        ? owed
        : Resources.NONE;
  }

  @Override
  public String next(Map<String, Resources> bids) {
    checkArgument(!bids.isEmpty(), "no queue bids");
    Map<QueueNode, LeafBid> byLeaf = new HashMap<>();
    bids.forEach(
        (leaf, amounts) ->
            byLeaf.put(
                queue(leafFor(leaf)),
                new LeafBid(leaf, charge(amounts, 0), Dimension.asked(amounts), byLeaf.size())));
    int contested =
        byLeaf.values().stream().mapToInt(LeafBid::asked).reduce(0, (one, other) -> one | other);
    return requireNonNull(amongChildren(tree.root, byLeaf, contested).bid()).leaf;
  }

  private Standing<LeafBid> amongChildren(
      QueueNode parent, Map<QueueNode, LeafBid> bids, int contested) {
    Resources capacity = tree.root.guarantee;
    Standing<LeafBid> sum = Standing.none();
    for (QueueNode queue : parent.children) {
      Standing<LeafBid> below = queue.isLeaf() ? null : amongChildren(queue, bids, contested);
      LeafBid bid = below == null ? bids.get(queue) : below.bid();
      Shares actual = Shares.of(queue.account.use, capacity);
      Shares used = below == null ? actual : below.parentsUse(capacity);
      if (bid == null) {
        sum = sum.and(Standing.idle(actual));
      } else {
        int asked = below == null ? bid.asked : below.asked();
        Standing.Rank rank =
            Standing.Rank.of(queue, actual, used, bid.amounts, asked, contested, capacity);
        sum = sum.and(Standing.bidding(bid, asked, rank, false, actual, used));
      }
    }
    return sum;
  }
}
