package dev.stowage.kubernetes.internal.translate;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.stowage.spi.Resources;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Exact amounts by resource name, each rounded up to a thousandth as the API server does.
 * Immutable.
 */
public record Quantities(Map<String, BigDecimal> amounts) {
  public static final Quantities NONE = new Quantities(Map.of());
  public static final String GPU = "nvidia.com/gpu";
  static final String PODS = "pods";

  private static final Pattern TEXT =
      Pattern.compile(
          "([+-]?(?:\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40}))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\\d{1,2}))?");
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

  public static Quantities of(String field, @Nullable Map<String, Quantity> quantities) {
    if (quantities == null || quantities.isEmpty()) {
      return NONE;
    }
    Map<String, BigDecimal> amounts = new HashMap<>();
    quantities.forEach(
        (name, quantity) ->
            amounts.put(
                name,
                quantity == null
                    ? BigDecimal.ZERO
                    : BadField.in(field + "." + name, () -> parse(quantity.toString()))));
    return new Quantities(amounts);
  }

  static BigDecimal parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    checkArgument(parts.matches(), "'%s' is not a quantity such as 2, 500m, 1.5G or 256Mi", text);
    BigDecimal amount = new BigDecimal(parts.group(1));
    checkArgument(amount.signum() >= 0, "'%s' is negative", text);
    if (parts.group(2) != null) {
      amount = amount.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(parts.group(2)) + 1));
    } else if (parts.group(3) != null) {
      amount = amount.scaleByPowerOfTen(3 * ("num kMGTPE".indexOf(parts.group(3)) - 3));
    } else if (parts.group(4) != null) {
      amount = amount.scaleByPowerOfTen(Integer.parseInt(parts.group(4)));
    }
    checkArgument(amount.compareTo(LARGEST) <= 0, "'%s' is too large", text);
    return amount.setScale(3, RoundingMode.CEILING);
  }

  /** False if either is not a quantity. */
  public static boolean areEqual(String one, String other) {
    try {
      return parse(one).compareTo(parse(other)) == 0;
    } catch (IllegalArgumentException notAQuantity) {
      return false;
    }
  }

  /** In bytes. */
  public static long storage(String field, @Nullable Map<String, Quantity> quantities) {
    return of(field, quantities).whole("storage");
  }

  public BigDecimal get(String name) {
    return amounts.getOrDefault(name, BigDecimal.ZERO);
  }

  public boolean has(String name) {
    return get(name).signum() > 0;
  }

  Quantities plus(Quantities that) {
    return merge(that, BigDecimal::add);
  }

  Quantities max(Quantities that) {
    return merge(that, BigDecimal::max);
  }

  /** These, with the others' amounts for the names that are missing. */
  Quantities orElse(Quantities that) {
    return merge(that, (own, other) -> own);
  }

  Quantities only(Predicate<String> names) {
    return new Quantities(Map.copyOf(Maps.filterKeys(amounts, names::test)));
  }

  private Quantities merge(Quantities that, BinaryOperator<BigDecimal> operator) {
    if (amounts.isEmpty() || that.amounts.isEmpty()) {
      return amounts.isEmpty() ? that : this;
    }
    Map<String, BigDecimal> merged = new HashMap<>(amounts);
    that.amounts.forEach((name, amount) -> merged.merge(name, amount, operator));
    return new Quantities(merged);
  }

  /** Everything but GPUs and the count of pods, rounded up to Stowage's units. */
  Resources toResources() {
    Resources resources = Resources.NONE;
    for (String name : amounts.keySet()) {
      if (!name.equals(GPU) && !name.equals(PODS)) {
        resources = resources.with(name, whole(name));
      }
    }
    return resources;
  }

  int count(String name) {
    return Ints.saturatedCast(whole(name));
  }

  private long whole(String name) {
    BigDecimal amount =
        amounts
            .getOrDefault(name, BigDecimal.ZERO)
            .scaleByPowerOfTen(name.equals(Resources.CPU) ? 3 : 0)
            .setScale(0, RoundingMode.CEILING);
    checkArgument(amount.compareTo(LARGEST) <= 0, "the amount of %s is too large", name);
    return amount.longValueExact();
  }
}
