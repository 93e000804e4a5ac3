package dev.stowage.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A test of a machine's or a container's labels. */
public final class Selector {
  /** Matches everything. */
  public static final Selector ALL = new Selector(new Condition.AllOf(List.of()));

  /** Matches nothing. */
  public static final Selector NONE = new Selector(new Condition.AnyOf(List.of()));

  private final Condition condition;

  /** Worked out once, as the engine looks up a request's selectors at each decision. */
  private final int hash;

  private Selector(Condition condition) {
    this.condition = condition;
    this.hash = condition.hashCode();
  }

  /** The label has this value. */
  public static Selector is(String key, String value) {
    return in(key, List.of(value));
  }

  /** The label has one of these values. */
  public static Selector in(String key, Collection<String> values) {
    return new Selector(new Condition.In(requireNonNull(key, "key"), Set.copyOf(values)));
  }

  /** The label is there, with any value. */
  public static Selector has(String key) {
    return new Selector(new Condition.Has(requireNonNull(key, "key")));
  }

  /** The label is a whole number above the bound. */
  public static Selector greaterThan(String key, long bound) {
    return new Selector(new Condition.Compare(requireNonNull(key, "key"), 1, bound));
  }

  /** The label is a whole number below the bound. */
  public static Selector lessThan(String key, long bound) {
    return new Selector(new Condition.Compare(requireNonNull(key, "key"), -1, bound));
  }

  /** The opposite. So {@code is("zone", "a").negate()} also matches where there is no zone. */
  public Selector negate() {
    return new Selector(new Condition.Not(condition));
  }

  /** Both match. */
  public Selector and(Selector that) {
    List<Condition> parts = new ArrayList<>();
    for (Condition side : List.of(condition, that.condition)) {
      parts.addAll(side instanceof Condition.AllOf all ? all.parts() : List.of(side));
    }
    return new Selector(parts.size() == 1 ? parts.get(0) : new Condition.AllOf(List.copyOf(parts)));
  }

  /** At least one matches. */
  public Selector or(Selector that) {
    List<Condition> parts = new ArrayList<>();
    for (Condition side : List.of(condition, that.condition)) {
      parts.addAll(side instanceof Condition.AnyOf any ? any.parts() : List.of(side));
    }
    return new Selector(parts.size() == 1 ? parts.get(0) : new Condition.AnyOf(List.copyOf(parts)));
  }

  /**
   * Takes a selector apart, as to store or translate it. There is a method for each way to make
   * one; a way that is added later will bring a default method that throws.
   */
  public interface Visitor<T> {
    /** For {@link Selector#in}, with the values in order. */
    T in(String key, List<String> values);

    /** For {@link Selector#has}. */
    T has(String key);

    /** For {@link Selector#greaterThan}. */
    T greaterThan(String key, long bound);

    /** For {@link Selector#lessThan}. */
    T lessThan(String key, long bound);

    /** For {@link Selector#negate}. */
    T not(T negated);

    /** For {@link Selector#and}; with no parts, {@link Selector#ALL}. */
    T allOf(List<T> parts);

    /** For {@link Selector#or}; with no parts, {@link Selector#NONE}. */
    T anyOf(List<T> parts);
  }

  /** What a visitor makes of it, from the innermost parts out. */
  public <T> T visit(Visitor<T> visitor) {
    return visit(condition, visitor);
  }

  private static <T> T visit(Condition condition, Visitor<T> visitor) {
    if (condition instanceof Condition.In in) {
      return visitor.in(in.key(), in.values().stream().sorted().toList());
    }
    if (condition instanceof Condition.Has has) {
      return visitor.has(has.key());
    }
    if (condition instanceof Condition.Compare compare) {
      return compare.sign() > 0
          ? visitor.greaterThan(compare.key(), compare.bound())
          : visitor.lessThan(compare.key(), compare.bound());
    }
    if (condition instanceof Condition.Not not) {
      return visitor.not(visit(not.negated(), visitor));
    }
    if (condition instanceof Condition.AllOf all) {
      return visitor.allOf(all.parts().stream().map(part -> visit(part, visitor)).toList());
    }
    return visitor.anyOf(
        ((Condition.AnyOf) condition).parts().stream().map(part -> visit(part, visitor)).toList());
  }

  /** Whether these labels match. */
  public boolean matches(Map<String, String> labels) {
    return condition.test(labels::get);
  }

  /** Whether the machine's labels match, with {@link MachineView#ID_KEY} standing for its id. */
  public boolean matches(MachineView machine) {
    return condition == ALL.condition || condition.test(machine::label);
  }

  /**
   * Labels that every match has, each with the values that it may take. This lets an index find the
   * candidates; they must still be tested.
   */
  public Map<String, Set<String>> requiredValues() {
    Map<String, Set<String>> required = new TreeMap<>();
    for (Condition part :
        condition instanceof Condition.AllOf all ? all.parts() : List.of(condition)) {
      if (part instanceof Condition.In in) {
        required.put(in.key(), Collections.unmodifiableSet(new TreeSet<>(in.values())));
      }
    }
    return Collections.unmodifiableMap(required);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Selector that
            && hash == that.hash
            && condition.equals(that.condition));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return condition.toString();
  }
}
