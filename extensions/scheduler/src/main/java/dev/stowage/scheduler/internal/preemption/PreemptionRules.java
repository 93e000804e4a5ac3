package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.stowage.spi.Resources;
import java.util.HashMap;
import java.util.Map;

/**
 * Says which running jobs one waiting job may evict, given those that it has chosen so far.
 *
 * <p>Between queues, look at the two branches just under their common parent. The claimant's must
 * stay within its guarantee, and the victim's must be above its own all the way down. So the winner
 * cannot be evicted in turn, and the victim cannot claim its way back.
 */
final class Entitlement {
  /**
   * Evicting by priority can take a queue above its guarantee, and so bring on another eviction. A
   * job that has been round this often only waits, which is what makes preemption settle.
   */
  private static final int MOST_RECLAIMS = 3;

  private final Job claimant;

  /** At the end of a grace period, what counts is what queues use, not what they will. */
  private final boolean finalCheck;

  private final Map<QueueNode, Resources> taken = new HashMap<>();
  private final Multiset<App> disrupted = HashMultiset.create();

  Entitlement(Job claimant) {
    this.claimant = claimant;
    this.finalCheck = claimant.claim() != null;
  }

  /** A quick test that rules out most jobs. */
  static boolean mayClaim(Job job) {
    for (QueueNode queue = job.queue; queue.parent != null; queue = queue.parent) {
      if (Dimension.asked(queue.guarantee) != 0
          && queue.covers(job.amounts, queue.account.projected().plus(job.amounts))) {
        return true;
      }
    }
    return !job.queue.evictable.isEmpty() && outranks(job, job.queue.evictable.first());
  }

  static boolean outranks(Job job, Job sibling) {
    return sibling.priority < job.priority && job.reclaims < MOST_RECLAIMS;
  }

  /** Whether another leaf has anything that could be taken. */
  boolean mayTakeFrom(QueueNode leaf) {
    if (leaf.evictable.isEmpty() || leaf.safeFromPreemption() || !isOwedBy(leaf)) {
      return false;
    }
    for (QueueNode queue = leaf;
        !claimant.queue.isUnder(queue);
        queue = requireNonNull(queue.parent)) {
      if (Dimension.fits(staying(queue), queue.guarantee)) {
        return false;
      }
    }
    return true;
  }

  boolean mayEvict(Job victim) {
    // A warned job is already among the disrupted.
    long down =
        (long) victim.app.disrupted
            + victim.app.restarted
            + disrupted.count(victim.app)
            + (victim.warned() ? 0 : victim.tasks.size());
    return !victim.queue.safeFromPreemption()
        && down <= victim.app.disruptionBudget()
        && mayTake(victim, Resources.NONE);
  }

  /** Whether it may use the room held for a job that it could evict if that ran. */
  boolean mayDisplace(Job holder) {
    return holder == claimant || mayTake(holder, holder.amounts);
  }

  private boolean mayTake(Job other, Resources notYetInUse) {
    if (other.queue == claimant.queue) {
      return outranks(claimant, other);
    }
    for (QueueNode queue = other.queue;
        !claimant.queue.isUnder(queue);
        queue = requireNonNull(queue.parent)) {
      if (queue.covers(other.amounts, staying(queue).plus(notYetInUse))) {
        return false;
      }
    }
    return isOwedBy(other.queue) && !takesWhatIsGuaranteed(other, notYetInUse);
  }

  /** A guarantee of CPU gives no claim on GPUs that are within the other's guarantee. */
  private boolean takesWhatIsGuaranteed(Job other, Resources notYetInUse) {
    QueueNode theirs = other.queue.branchApartFrom(claimant.queue);
    int both = Dimension.asked(claimant.amounts) & Dimension.asked(other.amounts);
    int onlyTheirs =
        Dimension.asked(theirs.guarantee)
            & ~Dimension.asked(claimant.queue.branchApartFrom(other.queue).guarantee);
    return (both
            & onlyTheirs
            & ~Dimension.asked(staying(theirs).plus(notYetInUse).minus(theirs.guarantee)))
        != 0;
  }

  private boolean isOwedBy(QueueNode leaf) {
    QueueNode branch = claimant.queue.branchApartFrom(leaf);
    // A later claim does not undo an earlier one.
    Account account = branch.account;
    Resources others = finalCheck ? account.use.minus(account.leaving) : account.projected();
    return branch.covers(claimant.amounts, others.plus(claimant.amounts));
  }

  private Resources staying(QueueNode queue) {
    Resources use = finalCheck ? queue.account.use : queue.account.use.minus(queue.account.leaving);
    return use.minus(taken(queue));
  }

  /** What the victims so far use under a queue. */
  Resources taken(QueueNode queue) {
    return taken.getOrDefault(queue, Resources.NONE);
  }

  /** Counts a victim as chosen ({@code sign} 1), or no longer (-1). */
  void count(Job victim, int sign) {
    Resources amounts = sign > 0 ? victim.amounts : Resources.NONE.minus(victim.amounts);
    victim.queue.lineage.forEach(queue -> taken.merge(queue, amounts, Resources::plus));
    if (!victim.warned()) {
      disrupted.setCount(victim.app, disrupted.count(victim.app) + sign * victim.tasks.size());
    }
  }
}
