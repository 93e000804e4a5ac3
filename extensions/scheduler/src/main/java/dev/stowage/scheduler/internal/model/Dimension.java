package dev.stowage.scheduler.internal;

import com.google.common.collect.ImmutableList;
import dev.stowage.spi.Resources;
import java.util.function.ToLongFunction;

/** The resources that are shared out. Others need only fit a machine. */
enum Dimension {
  CPU(Resources.CPU),
  MEMORY(Resources.MEMORY),
  GPU(Resources.GPU);

  static final ImmutableList<Dimension> ALL = ImmutableList.copyOf(values());
  static final int COUNT = 3;

  final String resource;

  Dimension(String resource) {
    this.resource = resource;
  }

  long of(Resources amounts) {
    return this == CPU
        ? amounts.milliCpu()
        : this == MEMORY ? amounts.memoryBytes() : amounts.milliGpu();
  }

  int index() {
    return this == CPU ? 0 : this == MEMORY ? 1 : 2;
  }

  static Resources each(ToLongFunction<Dimension> amount) {
    return Resources.of(amount.applyAsLong(CPU), amount.applyAsLong(MEMORY))
        .with(Resources.GPU, amount.applyAsLong(GPU));
  }

  /** Just these three of the amounts. */
  static Resources only(Resources amounts) {
    return amounts.others().isEmpty() ? amounts : each(dimension -> dimension.of(amounts));
  }

  /** One bit, by {@link #index}, for each that is asked for. */
  static int asked(Resources amounts) {
    return (amounts.milliCpu() > 0 ? 1 : 0)
        | (amounts.memoryBytes() > 0 ? 2 : 0)
        | (amounts.milliGpu() > 0 ? 4 : 0);
  }

  /** Whether each amount that is asked for is within the room. */
  static boolean fits(Resources asked, Resources room) {
    return asked.milliCpu() <= Math.max(0, room.milliCpu())
        && asked.memoryBytes() <= Math.max(0, room.memoryBytes())
        && asked.milliGpu() <= Math.max(0, room.milliGpu());
  }

  double share(Resources part, Resources whole) {
    return of(whole) == 0 ? 0 : (double) of(part) / of(whole);
  }

  static Dimension dominant(Resources part, Resources whole) {
    Dimension most = MEMORY.share(part, whole) > CPU.share(part, whole) ? MEMORY : CPU;
    return GPU.share(part, whole) > most.share(part, whole) ? GPU : most;
  }

  static double dominantShare(Resources part, Resources whole) {
    return Math.max(
        CPU.share(part, whole), Math.max(MEMORY.share(part, whole), GPU.share(part, whole)));
  }
}
