package dev.stowage.formats;

import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Quota;
import dev.stowage.spi.Resources;
import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Stowage's own queue file. It is read as nodes, which know their lines and build no objects. */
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
          "max_waiting",
          "max_shapes",
          "queues");
  private static final List<String> AMOUNT_KEYS = List.of("cpu", "memory_mb", "gpu");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,19}(\\.\\d{1,19})?|\\.\\d{1,19}");

  private final Path file;
  private int count;

  YamlQueues(Path file) {
    this.file = file;
  }

  List<QueueSpec> read(String text) {
    Node top = compose(text);
    Node queues = top == null ? null : fields(top, List.of("queues")).get("queues");
    if (queues == null) {
      throw new InputException(
          file, "there are no queues; start with the key queues, and list them under it");
    }
    return queues(queues, 1);
  }

  private @Nullable Node compose(String text) {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    options.setNestingDepthLimit(3 * QueueFile.MAX_DEPTH);
    options.setMaxAliasesForCollections(QueueFile.MAX_QUEUES);
    try {
      return new Yaml(options).compose(new StringReader(text));
    } catch (MarkedYAMLException e) {
      throw new InputException(
          file, e.getProblemMark().getLine() + 1L, "this is not valid YAML: " + e.getProblem());
    } catch (YAMLException e) {
      throw new InputException(file, "this is not valid YAML: " + e.getMessage());
    }
  }

  private List<QueueSpec> queues(Node node, int depth) {
    if (!(node instanceof SequenceNode list) || list.getValue().isEmpty()) {
      throw error(node, "queues must be a list of one or more, each starting with '- name:'");
    }
    count += list.getValue().size();
    if (depth > QueueFile.MAX_DEPTH || count > QueueFile.MAX_QUEUES) {
      throw error(
          node,
          "there may be at most "
              + QueueFile.MAX_QUEUES
              + " queues, nested "
              + QueueFile.MAX_DEPTH
              + " deep");
    }
    List<QueueSpec> queues = list.getValue().stream().map(each -> queue(each, depth)).toList();
    return at(
        node,
        () -> {
          QueueSpec.checkSiblings(queues);
          return queues;
        });
  }

  private QueueSpec queue(Node node, int depth) {
    Map<String, Node> fields = fields(node, QUEUE_KEYS);
    Node name = fields.remove("name");
    if (name == null) {
      throw error(node, "a queue needs a name");
    }
    if (fields.containsKey("order") && fields.containsKey("queues")) {
      throw error(fields.get("order"), "only a queue with none under it has an order");
    }
    QueueSpec.Builder queue = at(name, () -> QueueSpec.builder(text(name, "name")));
    fields.forEach((key, value) -> at(value, () -> set(queue, key, value, depth)));
    return at(node, queue::build);
  }

  private QueueSpec.Builder set(QueueSpec.Builder queue, String key, Node value, int depth) {
    return switch (key) {
      case "guarantee" -> queue.guarantee(quota(value, key));
      case "ceiling" -> queue.ceiling(quota(value, key));
      case "weight" -> queue.weight(number(value, key, text(value, key)).doubleValue());
      case "order" -> queue.order(order(value));
      case "max_container" -> queue.maxContainer(size(value));
      case "preemptible" -> queue.preemptible(truth(value, key));
      case "max_waiting" ->
          queue.maxWaiting((int) Math.min(Integer.MAX_VALUE, scaled(value, key, 1)));
      case "max_shapes" ->
          queue.maxShapes((int) Math.min(Integer.MAX_VALUE, scaled(value, key, 1)));
      default -> {
        queues(value, depth + 1).forEach(queue::child);
        yield queue;
      }
    };
  }

  private Quota quota(Node node, String key) {
    if (node instanceof ScalarNode) {
      return Quota.percent(
          percent(node, key)
              .orElseThrow(
                  () ->
                      error(
                          node,
                          key
                              + " must be a percentage such as 25%, or amounts such as {cpu: 8, memory_mb: 4096}")));
    }
    Quota quota = Quota.NONE;
    for (Map.Entry<String, Node> field : fields(node, AMOUNT_KEYS).entrySet()) {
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
    for (Map.Entry<String, Node> field : fields(node, AMOUNT_KEYS).entrySet()) {
      long amount = amount(field.getValue(), field.getKey());
      if (amount == 0) {
        throw error(
            field.getValue(),
            "max_container cannot be 0; to keep a queue off a resource, give it a ceiling of 0");
      }
      size = size.with(resource(field.getKey()), amount);
    }
    return size;
  }

  private static String resource(String key) {
    return key.equals("memory_mb") ? Resources.MEMORY : key;
  }

  private long amount(Node node, String key) {
    return scaled(node, key, key.equals("memory_mb") ? Resources.MB : 1000);
  }

  private OptionalDouble percent(Node node, String key) {
    String text = text(node, key);
    return text.endsWith("%")
        ? OptionalDouble.of(
            number(node, key, text.substring(0, text.length() - 1).strip()).doubleValue())
        : OptionalDouble.empty();
  }

  private long scaled(Node node, String key, long scale) {
    try {
      return number(node, key, text(node, key))
          .multiply(BigDecimal.valueOf(scale))
          .longValueExact();
    } catch (ArithmeticException e) {
      throw error(node, key + " is too large, or has too many decimals");
    }
  }

  private BigDecimal number(Node node, String key, String digits) {
    if (!NUMBER.matcher(digits).matches()) {
      throw error(node, key + " must be a number such as 2 or 0.5, with no sign or unit");
    }
    return new BigDecimal(digits);
  }

  private QueueSpec.Order order(Node node) {
    return switch (text(node, "order").toLowerCase(Locale.ROOT)) {
      case "fifo" -> QueueSpec.Order.FIFO;
      case "size_weighted" -> QueueSpec.Order.SIZE_WEIGHTED;
      case "fair" -> QueueSpec.Order.FAIR;
      default -> throw error(node, "order must be fifo, size_weighted or fair");
    };
  }

  private boolean truth(Node node, String key) {
    return switch (text(node, key).toLowerCase(Locale.ROOT)) {
      case "true", "yes" -> true;
      case "false", "no" -> false;
      default -> throw error(node, key + " must be true or false");
    };
  }

  private String text(Node node, String key) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw error(node, key + " must be one value");
  }

  private Map<String, Node> fields(Node node, List<String> known) {
    if (!(node instanceof MappingNode mapping)) {
      throw error(node, "expected keys and values, from " + String.join(", ", known));
    }
    Map<String, Node> fields = new LinkedHashMap<>();
    for (NodeTuple field : mapping.getValue()) {
      String key = text(field.getKeyNode(), "a key");
      if (!known.contains(key)) {
        throw error(
            field.getKeyNode(), "unknown key " + key + "; expected " + String.join(", ", known));
      }
      if (fields.put(key, field.getValueNode()) != null) {
        throw error(field.getKeyNode(), key + " is given twice");
      }
    }
    return fields;
  }

  /** Gives the scheduler's own complaints a line. */
  private <T> T at(Node node, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw error(node, String.valueOf(e.getMessage()));
    }
  }

  private InputException error(Node node, String cause) {
    return new InputException(file, node.getStartMark().getLine() + 1L, cause);
  }
}
