package dev.stowage.testkit.internal.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.reflect.Reflection;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.ClusterView;
import dev.stowage.spi.ContainerView;
import dev.stowage.spi.DomainCounts;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.Selector;
import java.lang.reflect.InvocationTargetException;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Wraps the engine's views, and all that can be reached from them, to note what is read. */
public final class Views {
  private final Reads reads;

  /** What each label is shown as wherever it is present; empty to hide it. */
  private final Map<LabelKey, Optional<String>> shownAs;

  /** A policy may compare views by identity, so each has one wrapper. */
  private final IdentityHashMap<Object, Object> wrappers = new IdentityHashMap<>();

  private final IdentityHashMap<Object, Object> originals = new IdentityHashMap<>();
  private final SetMultimap<LabelKey, String> valuesRead = LinkedHashMultimap.create();

  public Views(Reads reads, Map<LabelKey, Optional<String>> shownAs) {
    this.reads = reads;
    this.shownAs = shownAs;
  }

  /** The label values that have been read through these views. */
  public SetMultimap<LabelKey, String> valuesRead() {
    return valuesRead;
  }

  /** The request that is being placed, with who is to hear the name of each method called on it. */
  public RequestView of(RequestView request, Consumer<String> onCall) {
    return proxy(RequestView.class, request, onCall);
  }

  public MachineView of(MachineView machine) {
    return wrapper(MachineView.class, machine);
  }

  public ClusterView of(ClusterView cluster) {
    return wrapper(ClusterView.class, cluster);
  }

  private <T> T wrapper(Class<T> type, T view) {
    return type.cast(wrappers.computeIfAbsent(view, unused -> proxy(type, view, method -> {})));
  }

  private <T> T proxy(Class<T> type, T view, Consumer<String> onCall) {
    String prefix = type.getSimpleName() + ".";
    T proxy =
        Reflection.newProxy(
            type,
            (self, method, given) -> {
              reads.calls.add(prefix + method.getName());
              onCall.accept(method.getName());
              try {
                Object[] arguments =
                    given == null ? new Object[0] : Stream.of(given).map(this::unwrapped).toArray();
                return answer(view, method.getName(), arguments, method.invoke(view, arguments));
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
    originals.put(proxy, view);
    return proxy;
  }

  @SuppressWarnings("unchecked") // The views take no predicate but of machines.
  private @Nullable Object unwrapped(@Nullable Object argument) {
    return argument instanceof Predicate<?> test
        ? (Predicate<MachineView>) machine -> ((Predicate<MachineView>) test).test(of(machine))
        : originals.getOrDefault(argument, argument);
  }

  @SuppressWarnings("unchecked") // Each method's name says what it returns.
  private @Nullable Object answer(
      Object view, String method, Object[] arguments, @Nullable Object result) {
    if (method.equals("label")) {
      return arguments[0].equals(MachineView.ID_KEY)
          ? result
          : label(new LabelKey(true, (String) arguments[0]), (String) result);
    }
    Object present = requireNonNull(result);
    return switch (method) {
      case "labels" -> labels(view instanceof MachineView, (Map<String, String>) present);
      case "metric" -> {
        reads.metrics.add((String) arguments[0]);
        yield present;
      }
      case "measuredMetrics" ->
          new WatchedMap<>(
              (Map<String, ?>) present,
              reads.metrics::add,
              () -> reads.calls.add(Reads.ALL_METRICS));
      case "machines" ->
          Collections.unmodifiableList(Lists.transform((List<MachineView>) present, this::of));
      case "containers" ->
          Collections.unmodifiableList(
              Lists.transform(
                  (List<ContainerView>) present, each -> wrapper(ContainerView.class, each)));
      case "request" -> wrapper(RequestView.class, (RequestView) present);
      case "count" ->
          counts((Selector) arguments[0], (String) arguments[1], (DomainCounts) present);
      case "affinitiesTowards" ->
          new LinkedHashMap<>(
              Maps.transformValues(
                  (Map<Affinity, DomainCounts>) present,
                  each -> wrapper(DomainCounts.class, each)));
      default -> present;
    };
  }

  private @Nullable String label(LabelKey key, @Nullable String value) {
    reads.labels.add(key);
    if (value == null) {
      return null;
    }
    valuesRead.put(key, value);
    return shownAs.getOrDefault(key, Optional.of(value)).orElse(null);
  }

  private Map<String, String> labels(boolean ofMachine, Map<String, String> labels) {
    Map<String, String> shown = new LinkedHashMap<>();
    labels.forEach(
        (key, value) ->
            shownAs
                .getOrDefault(new LabelKey(ofMachine, key), Optional.of(value))
                .ifPresent(each -> shown.put(key, each)));
    return new WatchedMap<>(
        shown,
        key -> label(new LabelKey(ofMachine, key), labels.get(key)),
        () -> {
          reads.calls.add(ofMachine ? Reads.ALL_MACHINE_LABELS : Reads.ALL_REQUEST_LABELS);
          labels.forEach((key, value) -> valuesRead.put(new LabelKey(ofMachine, key), value));
        });
  }

  private DomainCounts counts(Selector containers, String topologyKey, DomainCounts counts) {
    if (!topologyKey.equals(MachineView.ID_KEY)) {
      reads.labels.add(new LabelKey(true, topologyKey));
    }
    boolean unusedMatch = containers.matches(labels(false, Map.of()));
    containers
        .requiredValues()
        .forEach(
            (key, values) -> {
              reads.labels.add(new LabelKey(false, key));
              reads.selected.putAll(new LabelKey(false, key), values);
            });
    return wrapper(DomainCounts.class, counts);
  }

  private static final class WatchedMap<V> extends AbstractMap<String, V> {
    private final Map<String, V> map;
    private final Consumer<String> onKey;
    private final Runnable onWalk;

    WatchedMap(Map<String, V> map, Consumer<String> onKey, Runnable onWalk) {
      this.map = Collections.unmodifiableMap(map);
      this.onKey = onKey;
      this.onWalk = onWalk;
    }

    @Override
    public @Nullable V get(@Nullable Object key) {
      if (!(key instanceof String text)) {
        return null;
      }
      onKey.accept(text);
      return map.get(text);
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
      return get(key) != null;
    }

    @Override
    public Set<Entry<String, V>> entrySet() {
      onWalk.run();
      return map.entrySet();
    }
  }
}
