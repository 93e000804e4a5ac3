package dev.stowage.offers;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.scheduler.Work;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one framework wants, has been offered and runs. */
final class FrameworkState {
  static final Duration FOR_GOOD = Duration.ofDays(365);

  /** It wants no offer of this much or less on a machine until a time. */
  record Pause(Resources declined, Instant until) {}

  final String id;
  final String queue;
  final Framework framework;
  final Set<Offer> offers = new LinkedHashSet<>();
  final Map<String, Pause> pauses = new HashMap<>();
  private final Map<String, Resources> tasks = new HashMap<>();

  Resources offered = Resources.NONE;
  Resources running = Resources.NONE;
  Selector machines = Selector.ALL;
  Resources leastSize = Resources.NONE;
  boolean suppressed;
  boolean closed;

  /** Whether it let its last offer expire. It then gets one at a time. */
  boolean slow;

  FrameworkState(String id, String queue, Framework framework) {
    this.id = id;
    this.queue = queue;
    this.framework = framework;
  }

  /** With null the task no longer runs. */
  void setTask(String name, @Nullable Resources amounts) {
    Resources before = amounts == null ? tasks.remove(name) : tasks.put(name, amounts);
    running =
        running
            .minus(requireNonNullElse(before, Resources.NONE))
            .plus(requireNonNullElse(amounts, Resources.NONE));
  }

  Resources use() {
    return running.plus(offered);
  }

  boolean takesOffers() {
    return !suppressed && !(slow && !offers.isEmpty());
  }

  boolean wants(MachineView machine, Resources room, Instant now) {
    Pause pause = pauses.get(machine.id());
    return takesOffers()
        && (leastSize.equals(Resources.NONE)
            ? isUsable(room, machine.capacity())
            : Amounts.fit(leastSize, room))
        && (pause == null || !pause.until.isAfter(now) || !Amounts.fit(room, pause.declined))
        && machines.matches(machine);
  }

  /** Memory with no CPU beside it, or the other way round, would be passed round for nothing. */
  private static boolean isUsable(Resources room, Resources capacity) {
    return !room.equals(Resources.NONE)
        && (room.milliCpu() > 0 || capacity.milliCpu() == 0)
        && (room.memoryBytes() > 0 || capacity.memoryBytes() == 0);
  }

  /** The least that it would take of some room. It says which resources are contested. */
  Resources bidFor(Resources room) {
    Resources bid = leastSize;
    for (String name : room.names()) {
      bid = bid.with(name, Math.max(1, bid.get(name)));
    }
    return bid;
  }

  Work asTask(Work work) {
    return work.toBuilder(work.request()).application(id).build();
  }
}
