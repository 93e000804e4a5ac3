package dev.stowage.scheduler.internal;

import static java.util.Objects.requireNonNull;

import dev.stowage.spi.Resources;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Lends held room that stands idle to jobs that say they will end before it is needed (EASY). */
final class Backfill {
  private record Candidate(Group group, Job job) implements FairOrder.Bid {
    @Override
    public Resources amounts() {
      return job.amounts;
    }

    @Override
    public int asked() {
      return group.asked();
    }

    @Override
    public long arrival() {
      return job.arrival;
    }
  }

  private final Parts parts;
  private final Starter starter;
  private final Set<Group> refused = new HashSet<>();

  Backfill(Parts parts, Starter starter) {
    this.parts = parts;
    this.starter = starter;
  }

  void beginRound() {
    refused.clear();
  }

  /** Tries one job, and says whether there was one to try. */
  boolean step() {
    Reservation hold = parts.reservations.hold();
    if (hold == null || hold.openToBackfill.isEmpty() || hold.expectedAt <= parts.time.now()) {
      return false;
    }
    long window = hold.expectedAt - parts.time.now();
    List<Resources> idle =
        hold.openToBackfill.stream()
            .map(node -> node.free.plus(requireNonNull(hold.nodes.get(node))))
            .toList();
    Candidate next =
        parts.fairOrder.pick(
            leaf -> {
              Group group = leaf.line.firstContender(null, each -> qualifies(each, window, idle));
              return group == null
                  ? null
                  : new Candidate(
                      group, group.head.timeLimit <= window ? group.head : group.limited.first());
            });
    if (next == null) {
      return false;
    }
    List<Task> holders =
        hold.job.tasks.stream()
            .filter(
                task ->
                    hold.openToBackfill.contains(
                        parts.fleet.find(requireNonNull(task.hold).machineId())))
            .toList();
    if (!starter.backfill(next.job, holders)) {
      refused.add(next.group);
    }
    return true;
  }

  private boolean qualifies(Group group, long window, List<Resources> idle) {
    if (group.limited.isEmpty()
        || group.limited.first().timeLimit > window
        || group.head.reservation != null
        || refused.contains(group)
        || Account.obstacleTo(group.head) != null) {
      return false;
    }
    return group.head.kinds().stream()
        .anyMatch(
            kind -> idle.stream().anyMatch(room -> Dimension.fits(kind.get(0).amounts, room)));
  }
}
