package dev.stowage.testkit.internal.check;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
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
  private final Map<LabelKey, String> examples = new LinkedHashMap<>();

  LabelFormats(OwnCluster own) {
    real = own.labels();
  }

  /** Rises whenever a throw is put down to a label. */
  int rejections() {
    return rejected.size();
  }

  /**
   * Looks for a label value that explains a throw.
   *
   * @param read the values that the call had read
   * @param call makes the call again, through other views
   */
  void explain(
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
    if (ofOtherText == null || !original.isLike(ofOtherText)) {
      return false;
    }
    List<String> working =
        vocabulary.valuesToTry(key).stream()
            .filter(value -> !original.isLike(showing.apply(value)))
            .toList();
    // A value may work just because it equals another label's, which says nothing of its form.
    Collection<String> ofOthers = Multimaps.filterKeys(read, other -> !other.equals(key)).values();
    boolean quotesText = !ofOtherText.hasMessageOf(showing.apply(YET_OTHER_TEXT));
    if (!quotesText && (ofOthers.containsAll(working) || original.isLike(showing.apply(null)))) {
      return false;
    }
    accepted.putAll(key, working);
    int before = rejections();
    for (String value : read.get(key)) {
      Throw again = showing.apply(value);
      if (original.isLike(again)
          && original.hasMessageOf(again)
          && !real.containsEntry(key, value)) {
        rejected.put(key, value);
        examples.putIfAbsent(key, "'%s' (%s)".formatted(value, original));
      }
    }
    return rejections() > before;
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
    List<String> usable = usable(new LabelKey(ofMachine, label.getKey()));
    return usable.isEmpty()
        ? Optional.empty()
        : Optional.of(usable.get(Math.floorMod(label.getValue().hashCode(), usable.size())));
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
