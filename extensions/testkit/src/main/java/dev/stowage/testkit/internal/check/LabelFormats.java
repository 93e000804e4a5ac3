package dev.stowage.testkit.internal.check;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.testkit.internal.generate.OwnCluster;
import dev.stowage.testkit.internal.generate.Vocabulary;
import dev.stowage.testkit.internal.history.Edit;
import dev.stowage.testkit.internal.history.Script;
import dev.stowage.testkit.internal.watch.LabelKey;
import dev.stowage.testkit.internal.watch.Reads;
import dev.stowage.testkit.internal.watch.Views;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a policy that expects a label in some form, such as a number, from one that has a fault. It
 * cannot know the form beforehand, so it asks: a throw is put down to a label's text if text that
 * no one would look for throws in the same place, and either other text does not or the message
 * quotes the text. Such values are then kept out of the histories.
 */
final class LabelFormats {
  static final String OTHER_TEXT = "othertext";
  private static final String YET_OTHER_TEXT = "yetother";

  /**
   * Where a call threw, and what. The JVM may leave out the stack of an exception that is thrown
   * often.
   */
  private record Throw(Class<?> type, List<String> frames, @Nullable String message) {
    static Throw of(Throwable thrown) {
      return new Throw(thrown.getClass(), Frames.own(thrown.getStackTrace()), thrown.getMessage());
    }

    boolean isLike(@Nullable Throw that) {
      return that != null
          && type == that.type
          && (frames.isEmpty() || that.frames.isEmpty() || frames.equals(that.frames));
    }

    boolean hasMessageOf(@Nullable Throw that) {
      return that != null
          && (frames.isEmpty() || that.frames.isEmpty() || Objects.equals(message, that.message));
    }

    @Override
    public String toString() {
      return type.getSimpleName()
          + (frames.isEmpty() ? "" : " at " + frames.get(0).replaceAll(".*\\(|\\)", ""));
    }
  }

  /** The author's own values, on which a throw is always a fault. */
  private final SetMultimap<LabelKey, String> real;

  private final SetMultimap<LabelKey, String> rejected = LinkedHashMultimap.create();
  private final SetMultimap<LabelKey, String> accepted = LinkedHashMultimap.create();

  /** The values that it has read in a call that then returned. */
  private final SetMultimap<LabelKey, String> survived = HashMultimap.create();

  private final Map<LabelKey, String> examples = new LinkedHashMap<>();

  LabelFormats(OwnCluster own) {
    real = own.labels();
  }

  /** Rises whenever a throw is put down to a label. */
  int rejections() {
    return rejected.size();
  }

  Observer.Follower follower(Vocabulary vocabulary) {
    return new Observer.Follower() {
      @Override
      public void returned(Views views) {
        survived.putAll(views.valuesRead());
      }

      @Override
      public void threw(Throwable thrown, Views views, Consumer<Views> call) {
        // No text makes a sum overflow or a divisor zero until it has been parsed.
        if (!(thrown instanceof ArithmeticException)) {
          explain(thrown, views.valuesRead(), vocabulary, call);
        }
      }
    };
  }

  /**
   * Looks for a label value that explains a throw.
   *
   * @param read the values that the call had read
   * @param call makes the call again, through other views
   */
  private void explain(
      Throwable thrown,
      SetMultimap<LabelKey, String> read,
      Vocabulary vocabulary,
      Consumer<Views> call) {
    Throw original = Throw.of(thrown);
    for (LabelKey key : read.keySet()) {
      // Two labels that are parsed on one line each hide that the other has been put right.
      for (Set<LabelKey> changed :
          List.of(Set.of(key), Sets.union(Set.of(key), vocabulary.labels().keySet()))) {
        if (explain(original, key, read, vocabulary, value -> attempt(call, changed, value))) {
          return;
        }
      }
    }
  }

  /**
   * @param showing makes the call with the label shown as a value, or with null hidden
   */
  private boolean explain(
      Throw original,
      LabelKey key,
      SetMultimap<LabelKey, String> read,
      Vocabulary vocabulary,
      Function<@Nullable String, @Nullable Throw> showing) {
    Throw ofOtherText = showing.apply(OTHER_TEXT);
    boolean ofAnyText = original.isLike(ofOtherText);
    // A value such as "5" gets further than other text into a parser of "5.15", whatever its digits
    // are.
    if (ofOtherText == null
        || !(ofAnyText
            || read.get(key).stream()
                .anyMatch(value -> throwsWithAnyDigits(original, value, showing)))) {
      return false;
    }
    List<String> working =
        vocabulary.valuesToTry(key).stream()
            .filter(
                value ->
                    ofAnyText
                        ? !original.isLike(showing.apply(value))
                        : showing.apply(value) == null)
            .toList();
    // A value may work just because it equals another label's, which says nothing of its form.
    Collection<String> ofOthers = Multimaps.filterKeys(read, other -> !other.equals(key)).values();
    boolean quotesText = ofAnyText && !ofOtherText.hasMessageOf(showing.apply(YET_OTHER_TEXT));
    if (!quotesText && (ofOthers.containsAll(working) || original.isLike(showing.apply(null)))) {
      return false;
    }
    accepted.putAll(key, working);
    int before = rejections();
    for (String value : read.get(key)) {
      Throw again = showing.apply(value);
      if (original.isLike(again)
          && original.hasMessageOf(again)
          && !real.containsEntry(key, value)
          && (quotesText || !survived.containsEntry(key, value))) {
        rejected.put(key, value);
        examples.putIfAbsent(key, "'%s' (%s)".formatted(value, original));
      }
    }
    return rejections() > before;
  }

  private static boolean throwsWithAnyDigits(
      Throw original, String value, Function<@Nullable String, @Nullable Throw> showing) {
    return value.matches(".*\\d.*")
        && Stream.of("0", "1", "7")
            .allMatch(digit -> original.isLike(showing.apply(value.replaceAll("\\d+", digit))));
  }

  private static @Nullable Throw attempt(
      Consumer<Views> call, Set<LabelKey> keys, @Nullable String value) {
    try {
      call.accept(new Views(new Reads(), Maps.toMap(keys, key -> Optional.ofNullable(value))));
      return null;
    } catch (RuntimeException | AssertionError e) {
      return Throw.of(e);
    }
  }

  /**
   * The script with each rejected value replaced by one that the policy takes, or left out if none
   * is known.
   */
  Script mended(Script script) {
    return rejected.isEmpty()
        ? script
        : script.edited(
            new Edit() {
              @Override
              public Machine machine(Machine machine) {
                for (Map.Entry<String, String> label : rejectedAmong(true, machine.labels())) {
                  Optional<String> instead = replacement(true, label);
                  machine =
                      instead.isPresent()
                          ? machine.toBuilder().label(label.getKey(), instead.get()).build()
                          : Edit.withoutLabel(label).machine(machine);
                }
                return machine;
              }

              @Override
              public Request request(Request request) {
                for (Map.Entry<String, String> label : rejectedAmong(false, request.labels())) {
                  Optional<String> instead = replacement(false, label);
                  request =
                      instead.isPresent()
                          ? request.toBuilder().label(label.getKey(), instead.get()).build()
                          : Edit.withoutLabel(label).request(request);
                }
                return request;
              }
            });
  }

  private List<Map.Entry<String, String>> rejectedAmong(
      boolean ofMachine, Map<String, String> labels) {
    return labels.entrySet().stream()
        .filter(
            label ->
                rejected.containsEntry(new LabelKey(ofMachine, label.getKey()), label.getValue()))
        .toList();
  }

  private Optional<String> replacement(boolean ofMachine, Map.Entry<String, String> label) {
    // The highest hash, so that few replacements change as more values are rejected, and a seed
    // replays.
    return usable(new LabelKey(ofMachine, label.getKey())).stream()
        .max(
            comparingInt(
                value ->
                    Hashing.murmur3_32_fixed()
                        .hashUnencodedChars(label.getValue() + value)
                        .asInt()));
  }

  private List<String> usable(LabelKey key) {
    return Sets.difference(accepted.get(key), rejected.get(key)).stream().sorted().toList();
  }

  /** A sentence for each label on whose text the policy has thrown. */
  List<String> warnings() {
    return examples.entrySet().stream()
        .map(
            each ->
                "It throws when the %s has text of a form that it does not expect, such as %s. One such label would fail every placement that meets it.%s"
                    .formatted(
                        each.getKey(),
                        each.getValue(),
                        usable(each.getKey()).isEmpty()
                            ? " No value was found that it takes, so give it your own cluster."
                            : ""))
        .toList();
  }
}
