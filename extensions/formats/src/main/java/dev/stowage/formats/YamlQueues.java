package dev.stowage.formats;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.scheduler.internal.shared.Dimensions;
import dev.stowage.scheduler.internal.shared.Siblings;
import dev.stowage.spi.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Stowage's own queue file. */
final class YamlQueues {
  private static final List<String> QUEUE_KEYS =
      List.of(
          "name",
          "guarantee",
          "ceiling",
          "weight",
          "order",
          "max_container",
          "preemptible",
          "sole_tenant",
          "max_waiting",
          "max_shapes",
          "max_running",
          "protected_may_borrow",
          "reclaim",
          "queues");
  private static final String NAMED = "resource:";
  private static final List<String> AMOUNT_KEYS =
      List.of("cpu", "memory_mb", "gpu", NAMED + YamlNodes.ANY_NAME);

  private final Path file;
  private final YamlNodes yaml;
  private int count;

  YamlQueues(Path file) {
    this.file = file;
    this.yaml = new YamlNodes(file);
  }

  List<QueueSpec> read(String text) {
    Node top = yaml.compose(text);
    Node queues = top == null ? null : yaml.fields(top, List.of("queues")).get("queues");
    if (queues == null) {
      throw new InputException(
          file, "there are no queues; start with the key queues, and list them under it");
    }
    return queues(queues, 1);
  }

  private List<QueueSpec> queues(Node node, int depth) {
    if (!(node instanceof SequenceNode list) || list.getValue().isEmpty()) {
      throw yaml.error(node, "queues must be a list of one or more, each starting with '- name:'");
    }
    count += list.getValue().size();
    if (depth > QueueFile.MAX_DEPTH || count > QueueFile.MAX_QUEUES) {
      throw yaml.error(
          node,
          "there may be at most "
              + QueueFile.MAX_QUEUES
              + " queues, nested "
              + QueueFile.MAX_DEPTH
              + " deep");
    }
    List<QueueSpec> queues = list.getValue().stream().map(each -> queue(each, depth)).toList();
    return yaml.at(
        node,
        () -> {
          Siblings.check(queues);
          return queues;
        });
  }

  private QueueSpec queue(Node node, int depth) {
    Map<String, Node> fields = yaml.fields(node, QUEUE_KEYS);
    Node name = fields.remove("name");
    if (name == null) {
      throw yaml.error(node, "a queue needs a name");
    }
    if (fields.containsKey("order") && fields.containsKey("queues")) {
      throw yaml.error(fields.get("order"), "only a queue with none under it has an order");
    }
    QueueSpec.Builder queue = yaml.at(name, () -> QueueSpec.builder(yaml.text(name, "name")));
    fields.forEach((key, value) -> yaml.at(value, () -> set(queue, key, value, depth)));
    return yaml.at(node, queue::build);
  }

  private QueueSpec.Builder set(QueueSpec.Builder queue, String key, Node value, int depth) {
    return switch (key) {
      case "guarantee" -> queue.guarantee(quota(value, key));
      case "ceiling" -> queue.ceiling(quota(value, key));
      case "weight" -> queue.weight(yaml.number(value, key, yaml.text(value, key)).doubleValue());
      case "order" -> queue.order(choice(value, key, QueueSpec.Order.values()));
      case "max_container" -> queue.maxContainer(size(value));
      case "preemptible" -> queue.preemptible(yaml.truth(value, key));
      case "sole_tenant" -> queue.soleTenant(yaml.truth(value, key));
      case "max_waiting" -> queue.maxWaiting(count(value, key));
      case "max_shapes" -> queue.maxShapes(count(value, key));
      case "max_running" -> queue.maxRunning(count(value, key));
      case "protected_may_borrow" -> queue.protectedMayBorrow(yaml.truth(value, key));
      case "reclaim" -> queue.reclaim(choice(value, key, QueueSpec.Reclaim.values()));
      default -> {
        queues(value, depth + 1).forEach(queue::child);
        yield queue;
      }
    };
  }

  private int count(Node node, String key) {
    if (!yaml.text(node, key).matches("\\d+(\\.0+)?")) {
      throw yaml.error(node, key + " must be a whole number, with no sign or unit");
    }
    return (int) Math.min(Integer.MAX_VALUE, yaml.scaled(node, key, 1));
  }

  private Quota quota(Node node, String key) {
    if (node instanceof ScalarNode) {
      return Quota.percent(
          percent(node, key)
              .orElseThrow(
                  () ->
                      yaml.error(
                          node,
                          key
                              + " must be a percentage such as 25%, or amounts such as {cpu: 8, memory_mb: 4096}")));
    }
    Quota quota = Quota.NONE;
    for (Map.Entry<String, Node> field : yaml.fields(node, AMOUNT_KEYS).entrySet()) {
      String name = field.getKey();
      OptionalDouble percent = percent(field.getValue(), name);
      quota =
          percent.isPresent()
              ? quota.withPercent(resource(name), percent.getAsDouble())
              : quota.withAmount(resource(name), amount(field.getValue(), name));
    }
    return quota;
  }

  private Resources size(Node node) {
    Resources size = Resources.NONE;
    for (Map.Entry<String, Node> field : yaml.fields(node, AMOUNT_KEYS).entrySet()) {
      long amount = amount(field.getValue(), field.getKey());
      if (amount == 0) {
        throw yaml.error(
            field.getValue(),
            "max_container cannot be 0; to keep a queue off a resource, give it a ceiling of 0");
      }
      size = size.with(resource(field.getKey()), amount);
    }
    return size;
  }

  private static String resource(String key) {
    if (!key.startsWith(NAMED)) {
      return key.equals("memory_mb") ? Resources.MEMORY : key;
    }
    String name = key.substring(NAMED.length()).strip();
    if (Dimensions.NAMES.contains(name)) {
      throw new IllegalArgumentException(
          key + " is no named resource; write cpu, memory_mb or gpu");
    }
    return name;
  }

  private long amount(Node node, String key) {
    return switch (key) {
      case "cpu" -> yaml.milliCpu(node, key);
      case "memory_mb" -> yaml.bytes(node, key);
      default -> yaml.scaled(node, key, key.startsWith(NAMED) ? 1 : 1000);
    };
  }

  private OptionalDouble percent(Node node, String key) {
    String text = yaml.text(node, key);
    return text.endsWith("%")
        ? OptionalDouble.of(
            yaml.number(node, key, text.substring(0, text.length() - 1).strip()).doubleValue())
        : OptionalDouble.empty();
  }

  private <E extends Enum<E>> E choice(Node node, String key, E[] choices) {
    List<String> names =
        Stream.of(choices).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
    int given = names.indexOf(yaml.text(node, key).toLowerCase(Locale.ROOT));
    if (given < 0) {
      int last = names.size() - 1;
      throw yaml.error(
          node,
          key + " must be " + String.join(", ", names.subList(0, last)) + " or " + names.get(last));
    }
    return choices[given];
  }
}
