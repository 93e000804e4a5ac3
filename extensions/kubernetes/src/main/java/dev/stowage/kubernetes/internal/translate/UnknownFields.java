package dev.stowage.kubernetes.internal.translate;

import dev.stowage.kubernetes.Caveat;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds misspelt and misplaced fields, which would otherwise vanish without a word. */
public final class UnknownFields {
  private static final String UNKNOWN = "getAdditionalProperties";

  /** Those inside what a scheduler reads, and those of the spec itself whose names suggest it. */
  private static final Pattern BEARS_ON_PLACEMENT =
      Pattern.compile(
          "(.*\\.template\\.)?spec\\.("
              + "(affinity|topologySpreadConstraints|tolerations|resources|resourceClaims|scheduling\\w+)\\..*"
              + "|(initContainers|containers)\\.(resources|ports)\\..*"
              + "|volumes\\.(persistentVolumeClaim|ephemeral)\\..*"
              + "|\\w*(?i:schedul|placement|affinit|topolog|spread|tolerat|node|priorit|preempt"
              + "|gang|group|workload|resource|device|claim|volume)\\w*)");

  /** The model has no common type for "has fields", so its getters are looked up. */
  private static final ClassValue<List<Method>> GETTERS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          return type.getName().startsWith("io.fabric8.")
              ? Arrays.stream(type.getDeclaredMethods()).filter(UnknownFields::isGetter).toList()
              : List.of();
        }
      };

  private UnknownFields() {}

  /**
   * Their paths under {@code spec}, without list indexes. In an object that an API server has
   * stored they are not misspelt, but from a newer Kubernetes, so only those that may bear on
   * placement count.
   */
  public static List<Caveat> in(Object spec, boolean stored) {
    Set<String> found = new TreeSet<>();
    collect("spec", spec, found);
    return found.stream()
        .filter(field -> !stored || BEARS_ON_PLACEMENT.matcher(field).matches())
        .map(field -> Unmodelled.of("unknown-field", "unknown field " + field))
        .toList();
  }

  private static void collect(String path, @Nullable Object value, Set<String> found) {
    if (value instanceof List<?> items) {
      items.forEach(item -> collect(path, item, found));
    } else if (value != null) {
      for (Method getter : GETTERS.get(value.getClass())) {
        Object field = get(getter, value);
        if (getter.getName().equals(UNKNOWN) && field instanceof Map<?, ?> unknown) {
          unknown.keySet().forEach(key -> found.add(path + "." + key));
        } else if (field != null) {
          collect(
              path
                  + "."
                  + Character.toLowerCase(getter.getName().charAt(3))
                  + getter.getName().substring(4),
              field,
              found);
        }
      }
    }
  }

  private static boolean isGetter(Method method) {
    return method.getName().matches("get.+")
        && method.getParameterCount() == 0
        && Modifier.isPublic(method.getModifiers());
  }

  private static @Nullable Object get(Method getter, Object model) {
    try {
      return getter.invoke(model);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + getter, e);
    }
  }
}
