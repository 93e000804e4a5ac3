package dev.stowage.spi;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Amounts of CPU (thousandths), memory (bytes), GPU (thousandths of a device) and other resources
 * by name. A resource that is not named has the amount zero. Arithmetic that overflows throws
 * {@link ArithmeticException}.
 */
public final class Resources {
  /** The name of CPU. */
  public static final String CPU = "cpu";

  /** The name of memory. */
  public static final String MEMORY = "memory";

  /** The name of GPU. */
  public static final String GPU = "gpu";

  /** Bytes in one MB: 2<sup>20</sup>, as in Docker and YARN. */
  public static final long MB = 1L << 20;

  /** Zero of everything. */
  public static final Resources NONE = of(0, 0);

  private final long milliCpu;
  private final long memoryBytes;
  private final long milliGpu;

  /** Null rather than empty, so that the usual case follows no pointer. Never holds a zero. */
  private final @Nullable SortedMap<String, Long> others;

  private Resources(
      long milliCpu, long memoryBytes, long milliGpu, @Nullable SortedMap<String, Long> others) {
    this.milliCpu = milliCpu;
    this.memoryBytes = memoryBytes;
    this.milliGpu = milliGpu;
    this.others = others;
  }

  /** CPU in thousandths and memory in bytes. */
  public static Resources of(long milliCpu, long memoryBytes) {
    return new Resources(milliCpu, memoryBytes, 0, null);
  }

  /** CPU in whole units and memory in {@link #MB}. */
  public static Resources ofUnits(long cpuUnits, long memoryMb) {
    return of(Math.multiplyExact(cpuUnits, 1000), Math.multiplyExact(memoryMb, MB));
  }

  /** CPU in thousandths of a unit. */
  public long milliCpu() {
    return milliCpu;
  }

  /** Memory in bytes. */
  public long memoryBytes() {
    return memoryBytes;
  }

  /** GPU in thousandths of a device, summed over devices. */
  public long milliGpu() {
    return milliGpu;
  }

  /** The amounts other than CPU, memory and GPU that are not zero, in name order. */
  public Map<String, Long> others() {
    return others == null ? Map.of() : others;
  }

  /** The amount of any resource. */
  public long get(String name) {
    return switch (name) {
      case CPU -> milliCpu;
      case MEMORY -> memoryBytes;
      case GPU -> milliGpu;
      default -> others().getOrDefault(name, 0L);
    };
  }

  /** The resources whose amount is not zero: CPU, memory and GPU first, then in name order. */
  public List<String> names() {
    List<String> names = new ArrayList<>(List.of(CPU, MEMORY, GPU));
    names.removeIf(name -> get(name) == 0);
    names.addAll(others().keySet());
    return Collections.unmodifiableList(names);
  }

  /** A copy with one amount replaced. */
  public Resources with(String name, long amount) {
    return switch (name) {
      case CPU -> new Resources(amount, memoryBytes, milliGpu, others);
      case MEMORY -> new Resources(milliCpu, amount, milliGpu, others);
      case GPU -> new Resources(milliCpu, memoryBytes, amount, others);
      default -> {
        if (name.isBlank()) {
          throw new IllegalArgumentException("a resource name is blank");
        }
        SortedMap<String, Long> changed = new TreeMap<>(others());
        changed.put(name, amount);
        yield new Resources(milliCpu, memoryBytes, milliGpu, withoutZeros(changed));
      }
    };
  }

  /** The sum, resource by resource. */
  public Resources plus(Resources that) {
    return new Resources(
        Math.addExact(milliCpu, that.milliCpu),
        Math.addExact(memoryBytes, that.memoryBytes),
        Math.addExact(milliGpu, that.milliGpu),
        others == null ? that.others : combineOthers(that, Math::addExact));
  }

  /** The same sum, in which an amount that would overflow stops at the largest or least long. */
  public Resources saturatedPlus(Resources that) {
    return new Resources(
        saturatedSum(milliCpu, that.milliCpu),
        saturatedSum(memoryBytes, that.memoryBytes),
        saturatedSum(milliGpu, that.milliGpu),
        combineOthers(that, Resources::saturatedSum));
  }

  private static long saturatedSum(long one, long other) {
    long sum = one + other;
    boolean overflowed = ((one ^ sum) & (other ^ sum)) < 0;
    return !overflowed ? sum : one < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  /** The difference, resource by resource. Amounts may come out negative. */
  public Resources minus(Resources that) {
    return new Resources(
        Math.subtractExact(milliCpu, that.milliCpu),
        Math.subtractExact(memoryBytes, that.memoryBytes),
        Math.subtractExact(milliGpu, that.milliGpu),
        combineOthers(that, Math::subtractExact));
  }

  /** Whether any amount is below zero. */
  public boolean anyNegative() {
    return (milliCpu | memoryBytes | milliGpu) < 0
        || (others != null && Collections.min(others.values()) < 0);
  }

  /** An amount for people, such as "0.5 CPU" or "1000 bytes". MB are cut to two decimals. */
  public static String describe(String name, long amount) {
    if (name.equals(CPU) || name.equals(GPU)) {
      return BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString()
          + " "
          + name.toUpperCase(Locale.ROOT);
    }
    if (!countsBytes(name)) {
      return amount + " " + name;
    }
    BigDecimal mb = BigDecimal.valueOf(amount).divide(BigDecimal.valueOf(MB), 2, RoundingMode.DOWN);
    String size =
        amount != 0 && amount / MB == 0
            ? amount + " bytes"
            : mb.stripTrailingZeros().toPlainString() + " MB";
    return name.equals(MEMORY) ? size : size + " of " + name;
  }

  /** Whether a resource is shown as a size: memory, {@code *-storage} and {@code hugepages-*}. */
  public static boolean countsBytes(String name) {
    return name.equals(MEMORY) || name.endsWith("-storage") || name.startsWith("hugepages-");
  }

  private @Nullable SortedMap<String, Long> combineOthers(
      Resources that, LongBinaryOperator operator) {
    if (that.others == null) {
      return others;
    }
    SortedMap<String, Long> result = new TreeMap<>(others());
    that.others.forEach(
        (name, amount) -> result.put(name, operator.applyAsLong(get(name), amount)));
    return withoutZeros(result);
  }

  private static @Nullable SortedMap<String, Long> withoutZeros(SortedMap<String, Long> amounts) {
    amounts.values().removeIf(amount -> amount == 0);
    return amounts.isEmpty() ? null : Collections.unmodifiableSortedMap(amounts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resources that
        && milliCpu == that.milliCpu
        && memoryBytes == that.memoryBytes
        && milliGpu == that.milliGpu
        && Objects.equals(others, that.others);
  }

  @Override
  public int hashCode() {
    return Long.hashCode((milliCpu * 1_000_003 + memoryBytes) * 1_000_003 + milliGpu)
        + Objects.hashCode(others);
  }

  @Override
  public String toString() {
    List<String> amounts = names().stream().map(name -> describe(name, get(name))).toList();
    return amounts.isEmpty() ? "nothing" : String.join(", ", amounts);
  }
}
