package dev.stowage.formats;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.stowage.formats.HadoopProperties.Property;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.internal.shared.Siblings;
import dev.stowage.spi.Resources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds queues from the settings of YARN's CapacityScheduler, and lists those that it did not use.
 */
final class YarnQueues {
  private static final String PREFIX = "yarn.scheduler.capacity.";

  /** A queue with no capacity is lent only what no other wants. */
  private static final double LEAST_WEIGHT = 1e-6;

  private static final YarnCapacity NO_CAPACITY = YarnCapacity.parse("0");

  /** What a queue passes down, and one under it may set otherwise. */
  private record Inherited(boolean preemptible, Resources maxContainer) {}

  private final Path file;
  private final Map<String, Property> properties;
  private final Set<String> unused;
  private int count;

  YarnQueues(Path file, Map<String, Property> properties) {
    this.file = file;
    this.properties = properties;
    this.unused = new LinkedHashSet<>(properties.keySet());
  }

  List<QueueSpec> read(Consumer<String> warnings) {
    if (!properties.isEmpty()
        && properties.keySet().stream().noneMatch(name -> name.startsWith(PREFIX))) {
      throw new InputException(
          file, "no setting starts with " + PREFIX + "; is this capacity-scheduler.xml?");
    }
    acceptIf("root.capacity", "100(\\.0*)?");
    acceptIf("root.maximum-capacity", "100(\\.0*)?|-1");
    acceptIf("resource-calculator", ".*\\.DominantResourceCalculator");
    List<QueueSpec> queues =
        children("root", inherit("root", new Inherited(true, Resources.NONE)), 1);
    List<String> notes = new ArrayList<>();
    if (queues.isEmpty()) {
      notes.add("root.queues is not set, so there is one queue, default");
    }
    if (!unused.isEmpty()) {
      notes.add(
          unused.stream()
              .map(name -> name.replace(PREFIX, ""))
              .collect(joining(", ", "settings not honoured: ", "")));
    }
    if (!notes.isEmpty()) {
      warnings.accept(file + ": " + String.join("; ", notes));
    }
    return queues.isEmpty()
        ? List.of(QueueSpec.builder("default").guarantee(Quota.percent(100)).build())
        : queues;
  }

  private List<QueueSpec> children(String parent, Inherited inherited, int depth) {
    Property listed = take(parent + ".queues");
    if (listed == null) {
      return List.of();
    }
    Map<String, YarnCapacity> capacities = new LinkedHashMap<>();
    Arrays.stream(listed.value().split("[,\\n]", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .forEach(
            name ->
                capacities.put(
                    name, capacity(parent + "." + name + ".capacity").orElse(NO_CAPACITY)));
    count += capacities.size();
    if (depth > QueueFile.MAX_DEPTH || count > QueueFile.MAX_QUEUES) {
      throw error(
          listed,
          "makes more than "
              + QueueFile.MAX_QUEUES
              + " queues, or nests them over "
              + QueueFile.MAX_DEPTH
              + " deep");
    }
    if (capacities.values().stream()
            .filter(each -> !each.equals(NO_CAPACITY))
            .map(YarnCapacity::mode)
            .distinct()
            .count()
        > 1) {
      throw error(
          listed,
          "has capacities of different kinds; use only percentages, only weights or only amounts");
    }
    double total = capacities.values().stream().mapToDouble(YarnCapacity::number).sum();
    try {
      List<QueueSpec> queues = new ArrayList<>();
      capacities.forEach(
          (name, capacity) -> queues.add(queue(parent, name, capacity, total, inherited, depth)));
      Siblings.check(queues);
      return List.copyOf(queues);
    } catch (IllegalArgumentException e) {
      throw new InputException(file, listed.line(), String.valueOf(e.getMessage()));
    }
  }

  private QueueSpec queue(
      String parent,
      String name,
      YarnCapacity capacity,
      double ofSiblings,
      Inherited above,
      int depth) {
    String path = parent + "." + name;
    double part = ofSiblings > 0 ? capacity.number() / ofSiblings : 0;
    QueueSpec.Builder queue =
        QueueSpec.builder(name)
            .weight(Math.max(LEAST_WEIGHT, 100 * part))
            .ceiling(ceiling(path + ".maximum-capacity"))
            .guarantee(
                switch (capacity.mode()) {
                  case PERCENT -> Quota.percent(capacity.number());
                  case WEIGHT -> Quota.percent(100 * part);
                  case ABSOLUTE -> capacity.amounts();
                });
    acceptIf(path + ".state", "RUNNING");
    Inherited inherited = inherit(path, above);
    List<QueueSpec> children = children(path, inherited, depth + 1);
    children.forEach(queue::child);
    if (children.isEmpty()) {
      acceptIf(path + ".ordering-policy", "fifo");
      queue
          .order(
              acceptIf(path + ".ordering-policy", "fair")
                  ? QueueSpec.Order.FAIR
                  : QueueSpec.Order.FIFO)
          .preemptible(inherited.preemptible)
          .maxContainer(inherited.maxContainer);
    }
    return queue.build();
  }

  private Inherited inherit(String path, Inherited above) {
    String key = path + ".disable_preemption";
    boolean preemptible = !acceptIf(key, "true") && (acceptIf(key, "false") || above.preemptible);
    Resources most =
        cap(above.maxContainer, Resources.MEMORY, path + ".maximum-allocation-mb", Resources.MB);
    return new Inherited(
        preemptible, cap(most, Resources.CPU, path + ".maximum-allocation-vcores", 1000));
  }

  private Resources cap(Resources caps, String resource, String key, long scale) {
    Property cap = take(key);
    if (cap == null || cap.value().equals("-1")) {
      return caps;
    }
    if (!cap.value().matches("[1-9]\\d{0,11}")) {
      throw error(cap, "must be a positive whole number");
    }
    return caps.with(resource, Long.parseLong(cap.value()) * scale);
  }

  private Quota ceiling(String key) {
    if (acceptIf(key, "-1(\\.0*)?")) {
      return Quota.NONE;
    }
    Optional<YarnCapacity> most = capacity(key);
    if (most.filter(each -> each.mode() == YarnCapacity.Mode.WEIGHT).isPresent()) {
      throw error(requireNonNull(take(key)), "cannot be a weight");
    }
    return most.map(
            each ->
                each.mode() == YarnCapacity.Mode.ABSOLUTE
                    ? each.amounts()
                    : Quota.percent(each.number()))
        .orElse(Quota.NONE);
  }

  private Optional<YarnCapacity> capacity(String key) {
    Property property = take(key);
    if (property == null) {
      return Optional.empty();
    }
    try {
      YarnCapacity capacity = YarnCapacity.parse(property.value());
      capacity.passedOver().forEach(resource -> unused.add(resource + " in " + key));
      return Optional.of(capacity);
    } catch (IllegalArgumentException e) {
      throw error(property, String.valueOf(e.getMessage()));
    }
  }

  private @Nullable Property take(String key) {
    unused.remove(PREFIX + key);
    return properties.get(PREFIX + key);
  }

  /** Whether a setting has one of some values, in which case it counts as honoured. */
  private boolean acceptIf(String key, String values) {
    Property property = properties.get(PREFIX + key);
    boolean accepted = property != null && property.value().matches("(?i)" + values);
    if (accepted) {
      unused.remove(PREFIX + key);
    }
    return accepted;
  }

  private InputException error(Property property, String problem) {
    String value = property.value();
    return new InputException(
        file,
        property.line(),
        property.name().replace(PREFIX, "")
            + " '"
            + (value.length() > 80 ? value.substring(0, 80) + "..." : value)
            + "' "
            + problem);
  }
}
