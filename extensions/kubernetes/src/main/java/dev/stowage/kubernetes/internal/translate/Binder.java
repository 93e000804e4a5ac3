package dev.stowage.kubernetes.internal.translate;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Collection;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Turns a tree into fabric8's model, leaving out bulky fields that have no bearing on placement.
 */
public final class Binder {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .addMixIn(ObjectMeta.class, Bulk.class)
          .addMixIn(Container.class, Bulk.class)
          .addHandler(new YamlBooleans())
          .build();

  @JsonIgnoreProperties({
    "annotations",
    "managedFields",
    "env",
    "args",
    "command",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
    "volumeMounts"
  })
  private interface Bulk {}

  /** kubectl reads YAML 1.1, which has more words for true and false. */
  private static final class YamlBooleans extends DeserializationProblemHandler {
    @Override
    public Object handleWeirdStringValue(
        DeserializationContext context, Class<?> type, String text, String failure) {
      boolean yes = text.matches("(?i)y|yes|on");
      return type == Boolean.class && (yes || text.matches("(?i)n|no|off")) ? yes : NOT_HANDLED;
    }
  }

  private Binder() {}

  public static <T> T bind(JsonNode tree, Class<T> type) {
    try {
      return MAPPER.treeToValue(tree, type);
    } catch (JacksonException e) {
      String path =
          e.getPath().stream()
              .map(
                  step ->
                      step.getIndex() >= 0
                          ? "[" + step.getIndex() + "]"
                          : "." + step.getPropertyName())
              .collect(Collectors.joining());
      throw new BadField(path.replaceFirst("^\\.", ""), problem(e));
    }
  }

  private static String problem(JacksonException e) {
    if (!(e instanceof MismatchedInputException mismatch) || mismatch.getTargetType() == null) {
      return e.getOriginalMessage();
    }
    Class<?> type = mismatch.getTargetType();
    String expected =
        Number.class.isAssignableFrom(type)
            ? "a whole number in range"
            : type == Boolean.class
                ? "true or false"
                : type == String.class
                    ? "text"
                    : Collection.class.isAssignableFrom(type) ? "a list" : "a map";
    return (e instanceof InvalidFormatException format
            ? "'" + format.getValue() + "' is not "
            : "must be ")
        + expected;
  }
}
