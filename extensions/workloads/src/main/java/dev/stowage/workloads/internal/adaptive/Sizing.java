package dev.stowage.workloads.internal.adaptive;

import dev.stowage.spi.Resources;
import dev.stowage.workloads.AdaptiveApplication;
import java.time.Duration;

/**
 * Converts between an execution container's size and its <i>slots</i>, the tasks that it can do
 * within the target. A <i>need</i> is the thousandths of a CPU that one slot takes.
 */
public final class Sizing {
  /** Keeps a product that should be whole from being rounded the wrong way. */
  private static final double SLACK = 1e-6;

  private static final long MOST_BYTES = 1L << 55;

  /** More than any load with its headroom, and few enough to be summed over all containers. */
  private static final long MOST_SLOTS = 1L << 45;

  /** The need that the application declares. */
  public final double expected;

  private final AdaptiveApplication application;
  private final Resources base;

  public Sizing(AdaptiveApplication application) {
    this.application = application;
    this.base = application.execution().resources();
    this.expected = 1000 * seconds(application.cpuPerTask()) / seconds(application.target());
  }

  private static double seconds(Duration time) {
    return time.getSeconds() + time.getNano() / 1e9;
  }

  /** The slots of the largest container. */
  public long mostSlots(double need) {
    return slotsIn(Resources.of(application.maxMilliCpu(), MOST_BYTES).minus(base), need);
  }

  /** The slots that some room makes, with nothing set aside for a container itself. */
  long slotsIn(Resources room, double need) {
    long byCpu = Math.min(MOST_SLOTS, (long) (room.milliCpu() / need + SLACK));
    long memory = application.memoryPerTask();
    return Math.max(0, memory == 0 ? byCpu : Math.min(byCpu, room.memoryBytes() / memory));
  }

  Resources sizeOf(long slots, double need) {
    return base.plus(
        Resources.of((long) Math.ceil(slots * need - SLACK), slots * application.memoryPerTask()));
  }

  /** The most slots of a container that has some room to itself. */
  long slotsOf(Resources room, double need) {
    Resources left = room.minus(base);
    return left.anyNegative() ? 0 : Math.min(mostSlots(need), slotsIn(left, need));
  }

  /** The need of a container that did some tasks in some time. */
  double observed(Resources size, long tasks, Duration busy) {
    return tasks == 0
        ? Double.POSITIVE_INFINITY
        : Math.max(1, size.milliCpu() - base.milliCpu())
            * seconds(busy)
            / tasks
            / seconds(application.target());
  }
}
