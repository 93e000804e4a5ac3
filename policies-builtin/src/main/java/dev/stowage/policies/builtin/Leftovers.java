package dev.stowage.policies.builtin;

import dev.stowage.spi.GpuRequest;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * How much of a partly used GPU will stay idle for good, if the shares in a mix are paired well.
 *
 * <p>Think of every way to fill a device, each less likely the more it leaves over, and give each
 * size of share a weight such that the fillings use the sizes in just the mix's proportions. That
 * is a softened form of the cutting-stock programme. A size that others need as their partner comes
 * out too scarce to count on, so room that only it would fill counts as waste.
 */
final class Leftovers {
  /** A filling that leaves this many thousandths more is e times less likely. */
  private static final double SOFTNESS = 20;

  private static final int MAX_SIZES = 48;
  private static final int ROUNDS = 300;

  /**
   * The part of its error that a weight makes up in a round. Weights interact, so all would
   * overshoot.
   */
  private static final double STEP = 0.3;

  private static final int WHOLE = GpuRequest.WHOLE;
  private static final double[] STOP =
      IntStream.rangeClosed(0, WHOLE)
          .mapToDouble(free -> StrictMath.exp(-free / SOFTNESS))
          .toArray();

  private final int[] sizes;
  private final double[] expected = new double[WHOLE + 1];

  Leftovers(List<Mix.Entry> mix) {
    Map<Integer, Long> counts = new TreeMap<>();
    for (Mix.Entry entry : mix) {
      int size = entry.kind().gpus().milliPerDevice();
      if (size > 0 && size < WHOLE) {
        counts.merge(size, entry.count(), Long::sum);
      }
    }
    sizes =
        counts.entrySet().stream()
            .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
            .limit(MAX_SIZES)
            .mapToInt(Map.Entry::getKey)
            .sorted()
            .toArray();
    double[] weights =
        fit(
            normalized(
                Arrays.stream(sizes).mapToDouble(size -> counts.getOrDefault(size, 0L)).toArray()));
    double[] ways = ways(weights, 1);
    for (int free = 0; free < WHOLE; free++) {
      double sum = STOP[free] * free;
      for (int i = 0; i < sizes.length && sizes[i] <= free; i++) {
        sum += weights[i] * ways[free - sizes[i]] * expected[free - sizes[i]];
      }
      expected[free] = Double.isFinite(sum / ways[free]) ? sum / ways[free] : 0;
    }
  }

  /** In thousandths, for a device with this much free. An idle one can still be given whole. */
  double of(long free) {
    return free <= 0 ? 0 : expected[(int) free];
  }

  private double[] fit(double[] wanted) {
    int grain =
        Arrays.stream(sizes)
            .reduce(WHOLE, (a, b) -> BigInteger.valueOf(a).gcd(BigInteger.valueOf(b)).intValue());
    double[] weights = wanted.clone();
    for (int round = 0; round < ROUNDS && sizes.length > 0; round++) {
      double[] ways = ways(weights, grain);
      double[] used = normalized(uses(weights, ways, grain));
      // Keeps the weight of a full device near 1, so that nothing overflows.
      double drift = StrictMath.log(ways[WHOLE]) / (2 * WHOLE);
      double[] next = new double[sizes.length];
      for (int i = 0; i < sizes.length; i++) {
        double error = Math.max(-5, Math.min(5, StrictMath.log(wanted[i] / used[i])));
        next[i] = weights[i] * StrictMath.exp(STEP * error - drift * sizes[i]);
      }
      if (!Arrays.stream(next).allMatch(weight -> weight > 0 && Double.isFinite(weight))) {
        break;
      }
      weights = next;
    }
    return weights;
  }

  /** For each free amount, the total weight of the ways to go on filling it. */
  private double[] ways(double[] weights, int grain) {
    double[] ways = new double[WHOLE + 1];
    for (int free = 0; free <= WHOLE; free += grain) {
      ways[free] = STOP[free];
      for (int i = 0; i < sizes.length && sizes[i] <= free; i++) {
        ways[free] += weights[i] * ways[free - sizes[i]];
      }
    }
    return ways;
  }

  /** How many of each size a filling has, on average. */
  private double[] uses(double[] weights, double[] ways, int grain) {
    double[] uses = new double[sizes.length];
    double[] reached = new double[WHOLE + 1];
    reached[WHOLE] = 1;
    for (int free = WHOLE; free > 0; free -= grain) {
      double scale = reached[free] / ways[free];
      for (int i = 0; scale > 0 && i < sizes.length && sizes[i] <= free; i++) {
        double chance = scale * weights[i] * ways[free - sizes[i]];
        uses[i] += chance;
        reached[free - sizes[i]] += chance;
      }
    }
    return uses;
  }

  private static double[] normalized(double[] amounts) {
    double sum = Arrays.stream(amounts).sum();
    return Arrays.stream(amounts).map(amount -> amount / sum).toArray();
  }
}
