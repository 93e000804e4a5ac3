package dev.stowage.testkit.internal.generate;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.primitives.Doubles;
import dev.stowage.spi.Resources;
import dev.stowage.testkit.internal.code.Constants;
import dev.stowage.testkit.internal.watch.LabelKey;
import dev.stowage.testkit.internal.watch.Reads;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What histories for one policy are drawn from. It is fixed before the first try, so that a seed
 * always gives the same history.
 *
 * @param calls the methods of the views that the policy calls
 * @param labels those that it reads, each with the values that it is likeliest to look for
 * @param words those in its code and settings that are not known to be keys
 * @param settings each a change of one setting that the policy accepts
 */
public record Vocabulary(
    Set<String> calls,
    Map<LabelKey, List<String>> labels,
    List<String> metrics,
    List<String> resources,
    List<String> words,
    List<Double> numbers,
    List<Map.Entry<String, String>> settings,
    OwnCluster own) {
  /** For no policy in particular. */
  public static final Vocabulary GENERAL =
      new Vocabulary(
          Set.of(),
          Map.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          OwnCluster.NONE);

  /** Values in the forms that labels usually have. */
  private static final List<String> USUAL_NUMBERS =
      List.of("0", "1", "2", "3", "10", "100", "-1", "0.5", "2.25");

  private static final List<String> USUAL_TEXTS =
      List.of(
          "a",
          "b",
          "true",
          "false",
          "",
          "eu-west-1a",
          "us-east-2b",
          "1.2.3",
          "9-17",
          "3-3",
          "a,b",
          "16Gi",
          "2026-01-15",
          "2026-01-15T10:00:00Z",
          "PT5M");

  /** A policy may make up keys from names, with no end. */
  private static final int MOST_KEYS = 24;

  private static final int MOST_VALUES = 32;

  /** Makes vocabularies from what is known of a policy before it runs. */
  public static final class Source {
    private final Constants code;
    private final Set<String> words = new LinkedHashSet<>();
    private final Set<String> resources = new LinkedHashSet<>();
    private final List<Double> numbers;
    private final List<Map.Entry<String, String>> variations;
    private final OwnCluster own;
    private final SetMultimap<LabelKey, String> ownValues;

    /**
     * @param settings every setting, with the value that it has
     * @param ownNames the policy's name and the like, which it does not look for in a cluster
     */
    public Source(
        Constants code,
        Map<String, String> settings,
        Set<String> ownNames,
        List<Map.Entry<String, String>> variations,
        OwnCluster own) {
      this.code = code;
      this.variations = variations;
      this.own = own;
      ownValues = own.labels();
      Set<Double> allNumbers = new LinkedHashSet<>(code.numbers());
      for (String value : settings.values()) {
        Double number = Doubles.tryParse(value);
        if (number != null && Double.isFinite(number)) {
          allNumbers.add(number);
        } else if (!value.isBlank()) {
          words.add(value);
          resources.addAll(code.resources().isEmpty() ? List.of() : List.of(value));
        }
      }
      numbers = List.copyOf(allNumbers);
      for (String word : code.words()) {
        // An enum's constant is usually written in lower case in a label.
        words.addAll(
            word.equals(word.toUpperCase(Locale.ROOT))
                ? List.of(word, word.toLowerCase(Locale.ROOT))
                : List.of(word));
      }
      words.removeAll(ownNames);
      resources.addAll(code.resources());
      resources.retainAll(Sets.union(words, settings.keySet()));
      resources.removeAll(Set.of(Resources.CPU, Resources.MEMORY, Resources.GPU));
    }

    public Vocabulary given(Reads reads) {
      Set<String> values = new LinkedHashSet<>(words);
      reads.labels.forEach(label -> values.remove(label.key()));
      values.removeAll(reads.metrics);
      Set<LabelKey> keys = new LinkedHashSet<>(reads.labels);
      // A walk over them all may be looking for any word, or for one that starts with it.
      List<String> guesses = values.stream().flatMap(word -> Stream.of(word, word + "a")).toList();
      for (boolean ofMachine : List.of(true, false)) {
        if (reads.calls.contains(ofMachine ? Reads.ALL_MACHINE_LABELS : Reads.ALL_REQUEST_LABELS)) {
          Stream.concat(Stream.of("team", "example.com/tier"), guesses.stream())
              .limit(MOST_KEYS / 2)
              .forEach(key -> keys.add(new LabelKey(ofMachine, key)));
        }
      }
      Map<LabelKey, List<String>> labels = new LinkedHashMap<>();
      keys.stream()
          .filter(label -> !label.key().isBlank())
          .limit(MOST_KEYS)
          .forEach(label -> labels.put(label, likeliest(label, reads, values)));
      Stream<String> metrics =
          Stream.concat(
              reads.metrics.stream(),
              reads.calls.contains(Reads.ALL_METRICS) ? guesses.stream() : Stream.empty());
      return new Vocabulary(
          Set.copyOf(reads.calls),
          labels,
          metrics.filter(name -> !name.isBlank()).distinct().limit(MOST_KEYS).toList(),
          List.copyOf(resources),
          List.copyOf(values),
          numbers,
          variations,
          own);
    }

    private List<String> likeliest(LabelKey label, Reads reads, Set<String> values) {
      return Stream.of(
              code.nearby().get(label.key()).stream().filter(values::contains),
              reads.selected.get(label).stream().limit(4),
              ownValues.get(label).stream())
          .flatMap(each -> each)
          .distinct()
          .limit(MOST_VALUES)
          .toList();
    }
  }

  /** Whether the policy calls any of these methods, such as {@code MachineView.images}. */
  boolean reads(String... methods) {
    return Stream.of(methods).anyMatch(calls::contains);
  }

  /** Values of a label, of which a policy that takes only some form is likely to take one. */
  public List<String> valuesToTry(LabelKey label) {
    return Stream.of(labels.getOrDefault(label, List.of()), USUAL_NUMBERS, words, USUAL_TEXTS)
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  static List<String> usualNumbers() {
    return USUAL_NUMBERS;
  }

  static List<String> usualTexts() {
    return USUAL_TEXTS;
  }
}
