package dev.stowage.scheduler.internal.waiting;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Request;
import dev.stowage.scheduler.internal.model.Task;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The required affinities and spreads, by which other containers decide where a request may go. An
 * instance finds the refused shapes that a container's coming or going concerns.
 */
public final class NeighbourRules {
  // Very many shapes can share a few of each.
  private final SetMultimap<Selector, Shape> byWhatTheyCount = LinkedHashMultimap.create();
  private final SetMultimap<Map<String, String>, Shape> byLabels = LinkedHashMultimap.create();

  NeighbourRules() {}

  public static boolean any(Request request) {
    return !request.isPlain() && selectors(request).findAny().isPresent();
  }

  private static Stream<Selector> selectors(Request request) {
    return Stream.concat(
        request.affinities().stream().filter(Affinity::required).map(Affinity::containers),
        request.spreads().stream().filter(Spread::required).map(Spread::containers));
  }

  void add(Shape shape) {
    forEachKey(shape, byWhatTheyCount::put, byLabels::put);
  }

  void remove(Shape shape) {
    forEachKey(shape, byWhatTheyCount::remove, byLabels::remove);
  }

  private static void forEachKey(
      Shape shape,
      BiConsumer<Selector, Shape> counted,
      BiConsumer<Map<String, String>, Shape> labelled) {
    for (Task.Need need : shape.key.needs()) {
      Request request = need.example();
      labelled.accept(request.labels(), shape);
      if (shape.hasNeighbourRules) {
        selectors(request).forEach(selector -> counted.accept(selector, shape));
      }
    }
  }

  /** Those that count a container, and if it has left, those that it kept away. */
  List<Shape> concernedBy(Request neighbour, boolean left) {
    List<Selector> keptAway =
        left && !neighbour.isPlain()
            ? neighbour.affinities().stream()
                .filter(each -> each.required() && each.apart())
                .map(Affinity::containers)
                .toList()
            : List.of();
    if (keptAway.isEmpty() && byWhatTheyCount.isEmpty()) {
      return List.of();
    }
    return Stream.concat(
            matching(byWhatTheyCount, selector -> selector.matches(neighbour.labels())),
            keptAway.stream().flatMap(selector -> matching(byLabels, selector::matches)))
        .distinct()
        .toList();
  }

  private static <K> Stream<Shape> matching(SetMultimap<K, Shape> shapes, Predicate<K> test) {
    return shapes.keySet().stream().filter(test).flatMap(key -> shapes.get(key).stream());
  }
}
