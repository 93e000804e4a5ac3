package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.stowage.core.Container;
import dev.stowage.core.WhatIf;
import dev.stowage.spi.Resources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for victims whose going would let one job start, taking them in order until it fits. */
final class VictimSearch {
  /**
   * How many candidates in a row may need a bucket that is in debt before the search waits for it.
   */
  private static final int PATIENCE = 100;

  /**
   * @param victims warned ones too, where the job counts on room that they are leaving
   */
  record Found(List<Seat> seats, List<Job> victims) {}

  /** The candidates so far that run on one machine. */
  private static final class Offered {
    final List<Job> jobs = new ArrayList<>();
    Resources amounts = Resources.NONE;
  }

  private final Parts parts;
  private final Job job;
  private final int inDebt;
  private final Entitlement entitlement;
  private final Set<Job> victims = new LinkedHashSet<>();

  /** The hold that the job may push aside. */
  private final @Nullable Reservation displaced;

  /** The debts that ruled out a candidate. */
  int heldUpBy;

  long effort;

  VictimSearch(Parts parts, Job job, int inDebt, boolean displacesHold) {
    this.parts = parts;
    this.job = job;
    this.inDebt = inDebt;
    this.entitlement = new Entitlement(job);
    this.displaced = displacesHold ? parts.reservations.hold() : null;
  }

  @Nullable Found find() {
    Optional<List<Seat>> seats = parts.cluster.whatIf(this::seat);
    if (seats.isEmpty() || !makeWayUnderCeilings()) {
      return null;
    }
    return parts
        .cluster
        .whatIf(
            whatIf -> {
              if (displaced != null) {
                displaced.releaseIn(whatIf);
              }
              return new Reprieve(parts.cluster, job, seats.get(), victims).fewest();
            })
        .orElse(null);
  }

  private Optional<List<Seat>> seat(WhatIf whatIf) {
    Seating seating = new Seating(whatIf, parts);
    if (displaced != null) {
      seating.release(displaced);
    }
    Reservation kept = displaced == null ? parts.reservations.hold() : null;
    boolean knownFull =
        displaced == null
            && job.tasks.size() == 1
            && requireNonNull(job.lane).group.shape.state != Shape.State.OPEN;
    for (List<Task> kind : job.kinds()) {
      seating.begin(kind);
      if (kept != null) {
        // Victims there would go for the holder's good.
        kept.nodes.keySet().forEach(seating::exclude);
      }
      if (!knownFull) {
        seating.seatInFreeRoom();
      }
      seatBehindTheWarned(seating);
      seatByEvicting(seating);
      if (!seating.done()) {
        return Optional.empty();
      }
    }
    return Optional.of(seating.seats());
  }

  private void seatBehindTheWarned(Seating seating) {
    for (Iterator<Node> nodes = parts.warnings.draining().iterator();
        !seating.done() && nodes.hasNext(); ) {
      Node node = nodes.next();
      if (seating.mightFit(node, node.leaving)) {
        seatWithout(seating, node, List.of());
      }
    }
  }

  private void seatByEvicting(Seating seating) {
    if (seating.done()) {
      return;
    }
    Map<Node, Offered> offers = new HashMap<>();
    for (Iterator<Job> candidates = candidates(parts.tree.root);
        !seating.done() && candidates.hasNext(); ) {
      Job candidate = candidates.next();
      for (Task task : candidate.tasks) {
        Offered offered = offers.computeIfAbsent(task.run().node, node -> new Offered());
        offered.amounts = offered.amounts.plus(task.amounts);
        if (offered.jobs.isEmpty() || Iterables.getLast(offered.jobs) != candidate) {
          offered.jobs.add(candidate);
        }
      }
      for (Task task : candidate.tasks) {
        Node node = task.run().node;
        Offered offered = offers.get(node);
        if (!seating.done()
            && offered != null
            && seating.mightFit(node, offered.amounts.plus(node.leaving))
            && seatWithout(seating, node, offered.jobs)) {
          offers.remove(node);
        }
      }
    }
  }

  /** Tries a machine without its warned jobs, and without as many candidates as may go together. */
  private boolean seatWithout(Seating seating, Node node, List<Job> offered) {
    List<Job> chosen = new ArrayList<>();
    // The latest offer first: the earlier ones were not enough, and may use up a budget.
    for (int i = 0; i < offered.size(); i++) {
      Job candidate = offered.get((i + offered.size() - 1) % offered.size());
      if (!victims.contains(candidate) && entitlement.mayEvict(candidate)) {
        entitlement.count(candidate, 1);
        chosen.add(candidate);
      }
    }
    Set<Job> going = new LinkedHashSet<>();
    if (parts.warnings.draining().contains(node)) {
      node.tasks.stream().map(task -> task.job).filter(Job::warned).forEach(going::add);
    }
    going.addAll(chosen);
    effort += going.size();
    List<Container> containers =
        going.stream().flatMap(each -> each.tasks.stream()).map(task -> task.run().record).toList();
    if (seating.seat(node, containers)) {
      victims.addAll(going);
      return true;
    }
    chosen.forEach(candidate -> entitlement.count(candidate, -1));
    return false;
  }

  private boolean makeWayUnderCeilings() {
    for (QueueNode queue : job.queue.lineage) {
      Iterator<Job> candidates = null;
      for (int excess = excess(queue); excess != 0; excess = excess(queue)) {
        candidates = candidates == null ? candidates(queue) : candidates;
        if (!candidates.hasNext()) {
          return false;
        }
        Job candidate = candidates.next();
        if ((Dimension.asked(candidate.amounts) & excess) != 0) {
          entitlement.count(candidate, 1);
          victims.add(candidate);
        }
      }
    }
    return true;
  }

  private int excess(QueueNode queue) {
    return queue.account.excess(
        queue.account.projected().plus(job.amounts).minus(entitlement.taken(queue)), job);
  }

  /** Borrowers under a queue, the newest first; then the lower priorities of the job's own leaf. */
  private Iterator<Job> candidates(QueueNode under) {
    List<Iterator<Job>> borrowers = new ArrayList<>();
    for (QueueNode leaf : parts.tree.leaves()) {
      effort++;
      if (leaf != job.queue && leaf.isUnder(under) && entitlement.mayTakeFrom(leaf)) {
        borrowers.add(leaf.evictable.iterator());
      }
    }
    Iterator<Job> all =
        Iterators.concat(
            Iterators.mergeSorted(borrowers, comparingLong((Job each) -> -each.startNumber)),
            job.queue.evictable.stream()
                .takeWhile(each -> Entitlement.outranks(job, each))
                .iterator());
    return new AbstractIterator<>() {
      /** Gangs with more members than the job, which come last since each would go whole. */
      private final Deque<Job> dear = new ArrayDeque<>();

      @Override
      protected @Nullable Job computeNext() {
        for (int throttled = 0;
            throttled < PATIENCE && (all.hasNext() || !dear.isEmpty());
            effort++) {
          boolean fresh = all.hasNext();
          Job candidate = fresh ? all.next() : dear.remove();
          if (fresh && candidate.tasks.size() > job.tasks.size()) {
            dear.add(candidate);
          } else if (!victims.contains(candidate) && entitlement.mayEvict(candidate)) {
            int debts = Dimension.asked(candidate.amounts) & inDebt;
            if (debts == 0) {
              effort++;
              return candidate;
            }
            heldUpBy |= debts;
            throttled++;
          }
        }
        return endOfData();
      }
    };
  }
}
