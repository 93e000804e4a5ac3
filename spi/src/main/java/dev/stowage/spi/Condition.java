package dev.stowage.spi;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The expression tree inside a {@link Selector}. */
sealed interface Condition {
  boolean test(Labels labels);

  /** Looks up a label's value. */
  interface Labels {
    @Nullable String get(String key);
  }

  record In(String key, Set<String> values) implements Condition {
    @Override
    public boolean test(Labels labels) {
      String value = labels.get(key);
      return value != null && values.contains(value);
    }

    @Override
    public String toString() {
      String sorted = String.join(", ", new TreeSet<>(values));
      return values.size() == 1 ? key + "=" + sorted : key + " in (" + sorted + ")";
    }
  }

  record Has(String key) implements Condition {
    @Override
    public boolean test(Labels labels) {
      return labels.get(key) != null;
    }

    @Override
    public String toString() {
      return "has " + key;
    }
  }

  record Compare(String key, int sign, long bound) implements Condition {
    @Override
    public boolean test(Labels labels) {
      String value = labels.get(key);
      try {
        return value != null && Integer.signum(Long.compare(Long.parseLong(value), bound)) == sign;
      } catch (NumberFormatException notANumber) {
        return false;
      }
    }

    @Override
    public String toString() {
      return key + (sign > 0 ? ">" : "<") + bound;
    }
  }

  record Not(Condition negated) implements Condition {
    @Override
    public boolean test(Labels labels) {
      return !negated.test(labels);
    }

    @Override
    public String toString() {
      return "not (" + negated + ")";
    }
  }

  record AllOf(List<Condition> parts) implements Condition {
    @Override
    public boolean test(Labels labels) {
      for (Condition part : parts) {
        if (!part.test(labels)) {
          return false;
        }
      }
      return true;
    }

    @Override
    public String toString() {
      return parts.isEmpty() ? "anything" : join(parts, " and ");
    }
  }

  record AnyOf(List<Condition> parts) implements Condition {
    @Override
    public boolean test(Labels labels) {
      for (Condition part : parts) {
        if (part.test(labels)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String toString() {
      return parts.isEmpty() ? "nothing" : join(parts, " or ");
    }
  }

  private static String join(List<Condition> parts, String operator) {
    return parts.stream()
        .map(
            part ->
                part instanceof AllOf || part instanceof AnyOf ? "(" + part + ")" : part.toString())
        .collect(Collectors.joining(operator));
  }
}
