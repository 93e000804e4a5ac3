package dev.stowage.offers;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.stowage.core.Cluster;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gets a framework room of its least size, which small tasks would otherwise keep taking as it
 * frees. One machine is held for it after a time, and one more whenever that time has doubled, as
 * the first may have tasks that never end.
 */
final class Gathering {
  private static final class Wait {
    final Map<String, Request> holds = new LinkedHashMap<>();
    Duration patience;
    Instant next = Instant.MAX;

    Wait(Duration patience) {
      this.patience = patience;
    }
  }

  private final Cluster cluster;
  private final OfferBook book;
  private final Duration patience;
  private final Map<FrameworkState, Wait> waits = new LinkedHashMap<>();

  Gathering(Cluster cluster, OfferBook book, Duration patience) {
    this.cluster = cluster;
    this.book = book;
    this.patience = patience;
  }

  /** It has started a task, changed its least size, or gone. */
  void reset(FrameworkState framework) {
    Wait wait = waits.remove(framework);
    if (wait != null) {
      letGo(wait);
    }
  }

  private void letGo(Wait wait) {
    wait.holds.values().forEach(hold -> cluster.release(hold.name()));
    wait.holds.clear();
    wait.next = Instant.MAX;
  }

  /** Keeps the time for which a framework has gone without an offer. */
  void watch(FrameworkState framework, Instant now) {
    if (framework.leastSize.equals(Resources.NONE)) {
      return;
    }
    Wait wait = waits.computeIfAbsent(framework, unused -> new Wait(patience));
    if (framework.suppressed || !framework.offers.isEmpty()) {
      letGo(wait);
    } else if (wait.next.equals(Instant.MAX)) {
      wait.next = now.plus(wait.patience);
    }
  }

  /** Offers the room that has been gathered, and holds more where that is due. */
  void step(QueueShares shares, Set<String> booked, Instant now) {
    waits.forEach(
        (framework, wait) -> {
          wait.holds
              .values()
              .removeIf(
                  hold ->
                      cluster
                          .container(hold.name())
                          .filter(each -> each.state().takesRoom())
                          .isEmpty());
          String ready =
              wait.holds.keySet().stream()
                  .filter(id -> !cluster.free(id).orElseThrow().anyNegative())
                  .findFirst()
                  .orElse(null);
          if (ready != null) {
            letGo(wait);
            MachineStatus machine = cluster.machine(ready).orElseThrow();
            Resources room = shares.allowed(framework.queue, book.freeOn(machine));
            if (framework.wants(machine, room, now)
                && book.make(framework, machine, room, shares)) {
              return;
            }
          }
          if (!wait.next.isAfter(now)
              && !(isOwed(framework, shares) && holdAnother(framework, wait, booked, now))) {
            // With nothing to hold, only a change in the cluster can help, and that wakes it.
            wait.next = Instant.MIN;
          }
        });
  }

  /** Whether others run more than it does, in its queue or in one whose turn comes later. */
  private static boolean isOwed(FrameworkState framework, QueueShares shares) {
    Resources capacity = shares.guarantee("root");
    Resources others = shares.use(framework.queue).minus(framework.use());
    return shares.admits(framework.queue, framework.leastSize, 1)
        && (Amounts.dominantShare(others, capacity)
                > Amounts.dominantShare(framework.use(), capacity)
            || shares.leaves().stream()
                .filter(
                    leaf ->
                        !leaf.equals(framework.queue) && !shares.use(leaf).equals(Resources.NONE))
                .anyMatch(
                    leaf ->
                        shares
                            .next(
                                ImmutableMap.of(
                                    leaf,
                                    framework.leastSize,
                                    framework.queue,
                                    framework.leastSize))
                            .equals(framework.queue)));
  }

  private boolean holdAnother(
      FrameworkState framework, Wait wait, Set<String> booked, Instant now) {
    Resources least = framework.leastSize;
    int gpus =
        Ints.saturatedCast(LongMath.divide(least.milliGpu(), GpuRequest.WHOLE, RoundingMode.UP));
    List<MachineStatus> nearestFirst =
        cluster.machines(framework.machines).stream()
            .filter(
                each ->
                    !each.cordoned()
                        && !booked.contains(each.id())
                        && !wait.holds.containsKey(each.id()))
            .filter(each -> Amounts.fit(least, each.capacity()) && !Amounts.fit(least, each.free()))
            .filter(each -> framework.wants(each, least, now))
            .sorted(comparingDouble(each -> Amounts.dominantShare(least.minus(each.free()), least)))
            .toList();
    for (MachineStatus machine : nearestFirst) {
      Request hold = book.holdFor(framework, least, GpuRequest.whole(gpus));
      if (cluster.holdAhead(hold, machine.id(), List.of()).isAccepted()) {
        wait.holds.put(machine.id(), hold);
        wait.next = now.plus(wait.patience);
        wait.patience = Comparators.min(wait.patience.multipliedBy(2), FrameworkState.FOR_GOOD);
        return true;
      }
    }
    return false;
  }

  Instant nextDue() {
    return waits.values().stream()
        .map(wait -> wait.next)
        .filter(time -> !time.equals(Instant.MIN))
        .min(Comparator.naturalOrder())
        .orElse(Instant.MAX);
  }
}
