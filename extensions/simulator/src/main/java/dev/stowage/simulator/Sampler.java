package dev.stowage.simulator;

import dev.stowage.scheduler.Figures;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Takes a run's figures some hundreds of times: closest where most happens, with no long gap. */
final class Sampler {
  private static final int SAMPLES = 200;

  private final BiConsumer<Duration, Figures> taker;
  private final Supplier<Figures> figures;
  private long sampledAt;
  private long instantsUnseen;
  private long stride;
  private long gap;
  private int samples;

  /**
   * @param length how long the run is expected to be, in milliseconds, and {@code instants} how
   *     eventful
   */
  Sampler(
      BiConsumer<Duration, Figures> taker, Supplier<Figures> figures, long length, long instants) {
    this.taker = taker;
    this.figures = figures;
    this.gap = 1 + Math.max(0, length) / SAMPLES;
    this.stride = 1 + instants / SAMPLES;
  }

  /**
   * Samples a state that lasts for a while, if much has happened or much time would pass unseen.
   */
  void consider(long from, long to) {
    instantsUnseen++;
    if (from != to && (samples == 0 || instantsUnseen >= stride || to - sampledAt >= gap)) {
      take(from);
      // A run can be far longer than its workload suggests.
      if (++samples >= 2 * SAMPLES && samples % SAMPLES == 0) {
        gap *= 2;
        stride *= 2;
      }
    }
  }

  void take(long now) {
    taker.accept(Duration.ofMillis(now), figures.get());
    sampledAt = now;
    instantsUnseen = 0;
  }
}
