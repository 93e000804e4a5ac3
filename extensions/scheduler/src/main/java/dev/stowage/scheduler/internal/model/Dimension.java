package dev.stowage.scheduler.internal.model;

import com.google.common.collect.ImmutableList;
import dev.stowage.spi.Resources;
import java.util.function.ToLongFunction;

/** The resources that are shared out. Others need only fit a machine. */
public enum Dimension {
  CPU(Resources.CPU),
  MEMORY(Resources.MEMORY),
  GPU(Resources.GPU);

  public static final ImmutableList<Dimension> ALL = ImmutableList.copyOf(values());
  public static final int COUNT = 3;

  /** The {@linkplain #asked bits} of them all. */
  public static final int EVERY = (1 << COUNT) - 1;

  public final String resource;

  Dimension(String resource) {
    this.resource = resource;
  }

  public long of(Resources amounts) {
    return this == CPU
        ? amounts.milliCpu()
        : this == MEMORY ? amounts.memoryBytes() : amounts.milliGpu();
  }

  public int index() {
    return this == CPU ? 0 : this == MEMORY ? 1 : 2;
  }

  public static Resources each(ToLongFunction<Dimension> amount) {
    return Resources.of(amount.applyAsLong(CPU), amount.applyAsLong(MEMORY))
        .with(Resources.GPU, amount.applyAsLong(GPU));
  }

  /** Just these three of the amounts. */
  public static Resources only(Resources amounts) {
    return amounts.others().isEmpty() ? amounts : each(dimension -> dimension.of(amounts));
  }

  /** One bit, by {@link #index}, for each that is asked for. */
  public static int asked(Resources amounts) {
    return (amounts.milliCpu() > 0 ? 1 : 0)
        | (amounts.memoryBytes() > 0 ? 2 : 0)
        | (amounts.milliGpu() > 0 ? 4 : 0);
  }

  /** Whether each amount that is asked for is within the room. */
  public static boolean fits(Resources asked, Resources room) {
    return asked.milliCpu() <= Math.max(0, room.milliCpu())
        && asked.memoryBytes() <= Math.max(0, room.memoryBytes())
        && asked.milliGpu() <= Math.max(0, room.milliGpu());
  }

  /** How many of some amounts fit in some room, up to a limit. */
  public static int copies(Resources amounts, Resources room, int limit) {
    long copies = limit;
    for (Dimension each : ALL) {
      if (each.of(amounts) > 0) {
        copies = Math.min(copies, Math.max(0, each.of(room)) / each.of(amounts));
      }
    }
    return (int) copies;
  }

  /** The greater of each amount. */
  public static Resources max(Resources one, Resources other) {
    return fits(other, one) ? one : each(each -> Math.max(each.of(one), each.of(other)));
  }

  /** The lesser of each amount. */
  public static Resources min(Resources one, Resources other) {
    return each(each -> Math.min(each.of(one), each.of(other)));
  }

  public static Resources signed(Resources amounts, int sign) {
    return sign > 0 ? amounts : Resources.NONE.minus(amounts);
  }

  public double share(Resources part, Resources whole) {
    return of(whole) == 0 ? 0 : (double) of(part) / of(whole);
  }

  public static Dimension dominant(Resources part, Resources whole) {
    Dimension most = MEMORY.share(part, whole) > CPU.share(part, whole) ? MEMORY : CPU;
    return GPU.share(part, whole) > most.share(part, whole) ? GPU : most;
  }

  public static double dominantShare(Resources part, Resources whole) {
    return Math.max(
        CPU.share(part, whole), Math.max(MEMORY.share(part, whole), GPU.share(part, whole)));
  }
}
