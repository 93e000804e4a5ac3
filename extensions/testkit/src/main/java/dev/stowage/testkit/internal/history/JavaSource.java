package dev.stowage.testkit.internal.history;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import dev.stowage.core.Toleration;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.HostPort;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import dev.stowage.spi.Taint;
import dev.stowage.spi.WorkTerms;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Values as the Java expressions that make them. */
public final class JavaSource {
  private JavaSource() {}

  public static String call(String method, Object... arguments) {
    return Stream.of(arguments).map(JavaSource::of).collect(joining(", ", method + "(", ")"));
  }

  static String of(Object value) {
    if (value instanceof String text) {
      return literal(text);
    } else if (value instanceof Long number) {
      return number == number.intValue() ? number.toString() : number + "L";
    } else if (value instanceof Enum<?> constant) {
      Class<?> type = constant.getDeclaringClass();
      return type.getCanonicalName().substring(type.getPackageName().length() + 1)
          + "."
          + constant.name();
    } else if (value instanceof List<?> list) {
      return call("List.of", list.toArray());
    } else if (value instanceof Instant || value instanceof Duration) {
      return call(value.getClass().getSimpleName() + ".parse", value.toString());
    } else if (value instanceof Taint taint) {
      return call("new Taint", taint.key(), taint.value(), taint.effect());
    } else if (value instanceof HostPort port) {
      return call("new HostPort", port.protocol(), port.address(), port.number());
    } else if (value instanceof Selector selector) {
      return selector.visit(new OfSelector());
    } else if (value instanceof Resources resources) {
      return resources(resources);
    } else if (value instanceof GpuRequest gpus) {
      return gpus(gpus);
    } else if (value instanceof Toleration toleration) {
      return toleration(toleration);
    } else if (value instanceof Affinity affinity) {
      return affinity(affinity);
    } else if (value instanceof Spread spread) {
      return spread(spread);
    } else if (value instanceof WorkTerms terms) {
      return terms(terms);
    }
    checkArgument(
        value instanceof Number || value instanceof Boolean, "%s has no source form", value);
    return value.toString();
  }

  private static String literal(String text) {
    StringBuilder literal = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      // Java reads a Unicode escape of a line break as the break itself, so those are in octal.
      literal.append(
          c == '"' || c == '\\'
              ? "\\" + c
              : c < ' '
                  ? "\\%03o".formatted((int) c)
                  : c > '~' ? "\\u%04x".formatted((int) c) : String.valueOf(c));
    }
    return literal.append('"').toString();
  }

  private static String then(boolean wanted, String method, Object... arguments) {
    return wanted ? "." + call(method, arguments) : "";
  }

  private static String then(String method, Optional<?> argument) {
    return argument.map(value -> "." + call(method, value)).orElse("");
  }

  private static String resources(Resources resources) {
    long memory = resources.memoryBytes();
    String size =
        resources.milliCpu() % 1000 == 0 && memory % Resources.MB == 0
            ? call("Resources.ofUnits", resources.milliCpu() / 1000, memory / Resources.MB)
            : "Resources.of(%s, %s)"
                .formatted(
                    of(resources.milliCpu()),
                    memory % Resources.MB == 0
                        ? of(memory / Resources.MB) + " * Resources.MB"
                        : of(memory));
    return size
        + resources.names().stream()
            .map(
                name ->
                    then(
                        !name.equals(Resources.CPU) && !name.equals(Resources.MEMORY),
                        "with",
                        name,
                        resources.get(name)))
            .collect(joining());
  }

  private static String gpus(GpuRequest gpus) {
    return (gpus.milliPerDevice() == GpuRequest.WHOLE
            ? call("GpuRequest.whole", gpus.devices())
            : call("GpuRequest.share", gpus.milliPerDevice()))
        + then(!gpus.models().isEmpty(), "ofModels", gpus.models());
  }

  private static String toleration(Toleration toleration) {
    return toleration.key().map(key -> call("Toleration.of", key)).orElse("Toleration.ALL")
        + then("withValue", toleration.value())
        + then("withEffect", toleration.effect());
  }

  private static String affinity(Affinity affinity) {
    return call(
            affinity.apart() ? "Affinity.apartFrom" : "Affinity.with",
            affinity.containers(),
            affinity.topologyKey())
        + then(!affinity.required(), "preferred", affinity.weight());
  }

  private static String spread(Spread spread) {
    return call("Spread.over", spread.topologyKey(), spread.containers(), spread.maxSkew())
        + then(!spread.required(), spread.keyOptional() ? "preferredWhereLabelled" : "preferred")
        + then(spread.minDomains() > 1, "withMinDomains", spread.minDomains())
        + then(spread.ignoresMachineSelector(), "ignoringMachineSelector")
        + then(spread.honorsTaints(), "honoringTaints");
  }

  private static String terms(WorkTerms terms) {
    return call("WorkTerms.of", terms.queue(), terms.priority())
        + then(terms.gang().isPresent(), "withGang", terms.gang().orElse(""), terms.gangSize())
        + then("withTimeLimit", terms.timeLimit());
  }

  private static final class OfSelector implements Selector.Visitor<String> {
    @Override
    public String in(String key, List<String> values) {
      return values.size() == 1
          ? call("Selector.is", key, values.get(0))
          : call("Selector.in", key, values);
    }

    @Override
    public String has(String key) {
      return call("Selector.has", key);
    }

    @Override
    public String greaterThan(String key, long bound) {
      return call("Selector.greaterThan", key, bound);
    }

    @Override
    public String lessThan(String key, long bound) {
      return call("Selector.lessThan", key, bound);
    }

    @Override
    public String not(String negated) {
      return negated + ".negate()";
    }

    @Override
    public String allOf(List<String> parts) {
      return parts.stream()
          .reduce((one, other) -> one + ".and(" + other + ")")
          .orElse("Selector.ALL");
    }

    @Override
    public String anyOf(List<String> parts) {
      return parts.stream()
          .reduce((one, other) -> one + ".or(" + other + ")")
          .orElse("Selector.NONE");
    }
  }
}
