package dev.stowage.testkit.internal.check;

import static java.util.stream.Collectors.joining;

import com.google.common.math.LongMath;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import dev.stowage.core.PolicyException;
import dev.stowage.core.PolicyInfo;
import dev.stowage.spi.PlacementPolicy;
import dev.stowage.testkit.internal.code.Constants;
import dev.stowage.testkit.internal.code.PolicyClasses;
import dev.stowage.testkit.internal.generate.OwnCluster;
import dev.stowage.testkit.internal.generate.Vocabulary;
import java.lang.reflect.Field;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The policy under test, with the settings that its author gave. */
final class Subject {
  final PolicyInfo info;
  final Map<String, String> given;
  final Class<? extends PlacementPolicy> type;
  final PolicyClasses classes;
  final Constants constants;

  /** Every setting, with the value that it has. */
  private final Map<String, String> settings = new TreeMap<>();

  /**
   * Each a change of one setting that the policy accepts. Those that the author gave stay as they
   * are.
   */
  private final List<Map.Entry<String, String>> variations = new ArrayList<>();

  /**
   * @throws IllegalArgumentException for a setting that the policy rejects
   */
  Subject(PolicyInfo info, Map<String, String> given) {
    this.info = info;
    this.given = new TreeMap<>(given);
    type = info.newInstance().getClass();
    classes = new PolicyClasses(type);
    constants = Constants.of(classes);
    info.newInstance(given, 0);
    try {
      settings.putAll(info.settings());
    } catch (IllegalArgumentException | PolicyException asOneMustBeGiven) {
      // It cannot list its defaults, so only the settings that were given are known.
    }
    settings.forEach(
        (key, value) ->
            others(key, value)
                .filter(
                    other ->
                        !given.containsKey(key)
                            && !other.equals(value)
                            && accepts(Map.of(key, other)))
                .forEach(other -> variations.add(Map.entry(key, other))));
    settings.putAll(given);
  }

  /** Values that a user could well give in place of a default. */
  private Stream<String> others(String key, String value) {
    Long whole = Longs.tryParse(value);
    Double number = Doubles.tryParse(value);
    if (whole != null) {
      return LongStream.of(
              1,
              (whole + 1) / 2,
              LongMath.saturatedMultiply(whole, 2),
              LongMath.saturatedMultiply(whole, 16))
          .distinct()
          .mapToObj(Long::toString);
    } else if (number != null) {
      return DoubleStream.of(number / 2, number * 2).mapToObj(Double::toString);
    } else if (value.equals("true") || value.equals("false")) {
      return Stream.of("true", "false");
    }
    // Only a policy that checks the text can tell which of its words are values of it.
    return accepts(Map.of(key, LabelFormats.OTHER_TEXT))
        ? Stream.empty()
        : constants.words().stream();
  }

  private boolean accepts(Map<String, String> more) {
    try {
      info.newInstance(settingsWith(more), 0);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    } catch (PolicyException forAHistoryToFind) {
      return !more.containsValue(LabelFormats.OTHER_TEXT);
    }
  }

  PlacementPolicy newInstance() {
    return info.newInstance();
  }

  Map<String, String> settingsWith(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(given);
    all.putAll(more);
    return all;
  }

  /** For a second cluster. */
  Map<String, String> otherSettingsThan(Map<String, String> varied) {
    Map<String, String> others = new TreeMap<>();
    variations.forEach(each -> others.put(each.getKey(), each.getValue()));
    return varied.isEmpty() && accepts(others) ? others : Map.of();
  }

  /** The settings that some histories give another value, each with those values. */
  List<String> varied() {
    Map<String, String> values =
        variations.stream()
            .collect(
                Collectors.groupingBy(
                    Map.Entry::getKey,
                    TreeMap::new,
                    Collectors.mapping(Map.Entry::getValue, joining("|"))));
    return values.entrySet().stream().map(each -> "setting " + each).toList();
  }

  /**
   * What its constructor with no arguments makes, unless it has none or that is given another
   * clock.
   */
  Optional<Supplier<PlacementPolicy>> byDefault() {
    return classes
        .original()
        .filter(plain -> clocksOf(plain.get()).equals(clocksOf(newInstance())));
  }

  private static List<Object> clocksOf(PlacementPolicy policy) {
    List<Object> clocks = new ArrayList<>();
    for (Class<?> each = policy.getClass(); each != null; each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        if (InstantSource.class.isAssignableFrom(field.getType()) && field.trySetAccessible()) {
          try {
            clocks.add(Optional.ofNullable(field.get(policy)));
          } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
          }
        }
      }
    }
    return clocks;
  }

  boolean overrides(String method, Class<?>... parameters) {
    try {
      return type.getMethod(method, parameters).getDeclaringClass() != PlacementPolicy.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError("PlacementPolicy has no " + method, e);
    }
  }

  Vocabulary.Source vocabularies(OwnCluster own) {
    Set<String> ownNames = new HashSet<>(settings.keySet());
    ownNames.add(info.name());
    return new Vocabulary.Source(constants, settings, ownNames, List.copyOf(variations), own);
  }
}
