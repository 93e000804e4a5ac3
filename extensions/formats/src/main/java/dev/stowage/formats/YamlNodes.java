package dev.stowage.formats;

import dev.stowage.formats.internal.table.Row;
import dev.stowage.formats.internal.units.Amounts;
import dev.stowage.formats.internal.units.Dimension;
import dev.stowage.formats.internal.units.Unit;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

/** Reads a YAML file as nodes, which know their lines and build no objects. */
final class YamlNodes {
  /** After a colon in a known key, it stands for any name. */
  static final String ANY_NAME = "NAME";

  private static final Pattern NUMBER = Pattern.compile("\\d{1,19}(\\.\\d{1,19})?|\\.\\d{1,19}");

  private static final Amounts AMOUNTS = Amounts.withDecimalPoint();

  private final Path file;

  YamlNodes(Path file) {
    this.file = file;
  }

  @Nullable Node compose(String text) {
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

  long scaled(Node node, String key, long scale) {
    return whole(node, key, number(node, key, text(node, key)).multiply(BigDecimal.valueOf(scale)));
  }

  long milliCpu(Node node, String key) {
    return whole(node, key, amount(node, key, Dimension.CPU, Unit.ONE).movePointRight(3));
  }

  /** A number with no unit is in megabytes. */
  long bytes(Node node, String key) {
    return whole(
        node, key, amount(node, key, Dimension.MEMORY, Unit.MB).setScale(0, RoundingMode.HALF_UP));
  }

  private long whole(Node node, String key, BigDecimal number) {
    try {
      return number.longValueExact();
    } catch (ArithmeticException e) {
      throw error(node, key + " is too large, or has too many decimals");
    }
  }

  /** A number that may have a unit, as in a table. */
  BigDecimal amount(Node node, String key, Dimension dimension, Unit usual) {
    String text = text(node, key);
    try {
      BigDecimal amount =
          AMOUNTS
              .read(
                  text,
                  dimension,
                  usual,
                  assumed -> {
                    throw new NumberFormatException("is ambiguous; write a unit such as Gi or GB");
                  })
              .value();
      if (amount.signum() < 0) {
        throw new NumberFormatException("is negative");
      }
      return amount;
    } catch (NumberFormatException e) {
      throw error(node, key + " '" + Row.shortened(text) + "' " + e.getMessage());
    }
  }

  BigDecimal number(Node node, String key, String digits) {
    if (!NUMBER.matcher(digits).matches()) {
      throw error(node, key + " must be a number such as 2 or 0.5, with no sign or unit");
    }
    return new BigDecimal(digits);
  }

  boolean truth(Node node, String key) {
    return switch (text(node, key).toLowerCase(Locale.ROOT)) {
      case "true", "yes" -> true;
      case "false", "no" -> false;
      default -> throw error(node, key + " must be true or false");
    };
  }

  String text(Node node, String key) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw error(node, key + " must be one value");
  }

  Map<String, Node> fields(Node node, List<String> known) {
    if (!(node instanceof MappingNode mapping)) {
      throw error(node, "expected keys and values, from " + String.join(", ", known));
    }
    Map<String, Node> fields = new LinkedHashMap<>();
    for (NodeTuple field : mapping.getValue()) {
      String key = text(field.getKeyNode(), "a key");
      if (!known.contains(key.replaceFirst("(?s):.+", ":" + ANY_NAME))) {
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
  <T> T at(Node node, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw error(node, String.valueOf(e.getMessage()));
    }
  }

  InputException error(Node node, String cause) {
    return new InputException(file, node.getStartMark().getLine() + 1L, cause);
  }
}
