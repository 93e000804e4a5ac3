package dev.stowage.core.internal.topology;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.spi.Selector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds the items whose selectors match some labels, without testing every selector. */
final class SelectorIndex<T> {
  private record Label(String key, String value) {}

  /** Where selectors that require no particular value are filed. */
  private static final Label ANY = new Label("", "");

  private final Function<T, Selector> selectorOf;
  private final SetMultimap<Label, T> filed = LinkedHashMultimap.create();

  SelectorIndex(Function<T, Selector> selectorOf) {
    this.selectorOf = selectorOf;
  }

  /** Files an item under one key that it requires: the least crowded. */
  void add(T item) {
    placesFor(item).stream()
        .min(
            Comparator.comparingInt(
                labels -> labels.stream().mapToInt(label -> filed.get(label).size()).sum()))
        .orElseThrow()
        .forEach(label -> filed.put(label, item));
  }

  void remove(T item) {
    placesFor(item).forEach(labels -> labels.forEach(label -> filed.remove(label, item)));
  }

  /** False when there are no labels and every selector requires one. */
  boolean mayMatch(Map<String, String> labels) {
    return !labels.isEmpty() || filed.containsKey(ANY);
  }

  void forEachMatch(Map<String, String> labels, Consumer<T> action) {
    forEachMatch(ANY, labels, action);
    labels.forEach((key, value) -> forEachMatch(new Label(key, value), labels, action));
  }

  private void forEachMatch(Label place, Map<String, String> labels, Consumer<T> action) {
    if (filed.containsKey(place)) {
      for (T item : filed.get(place)) {
        if (selectorOf.apply(item).matches(labels)) {
          action.accept(item);
        }
      }
    }
  }

  private List<List<Label>> placesFor(T item) {
    List<List<Label>> places = new ArrayList<>();
    selectorOf
        .apply(item)
        .requiredValues()
        .forEach(
            (key, values) ->
                places.add(values.stream().map(value -> new Label(key, value)).toList()));
    return places.isEmpty() ? List.of(List.of(ANY)) : places;
  }
}
