package dev.stowage.core.internal.policy;

import com.google.common.base.Throwables;
import dev.stowage.core.PolicyException;
import dev.stowage.spi.PlacementPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Finds policies with {@link ServiceLoader}. */
public final class Discovery {
  private Discovery() {}

  public static List<PolicyFactory> find(ClassLoader loader) {
    Map<Class<?>, PolicyFactory> found = new LinkedHashMap<>();
    try {
      for (ServiceLoader<PlacementPolicy> services :
          List.of(
              ServiceLoader.load(PlacementPolicy.class, loader),
              ServiceLoader.load(PlacementPolicy.class, Discovery.class.getClassLoader()))) {
        services.stream()
            .forEach(
                provider ->
                    found.computeIfAbsent(provider.type(), unused -> PolicyFactory.of(provider)));
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw cannotLoad(e);
    }
    if (found.values().stream().noneMatch(PolicyFactory::builtIn)) {
      throw new PolicyException(
          "the built-in policies are missing. Put stowage-policies-builtin on the class path or module path. In a shaded jar, merge"
              + " the META-INF/services files (Maven: ServicesResourceTransformer; Gradle: mergeServiceFiles).",
          null);
    }
    return List.copyOf(found.values());
  }

  static PolicyException cannotLoad(Throwable problem) {
    Throwable cause = Throwables.getRootCause(problem);
    if (cause instanceof UnsupportedClassVersionError) {
      return new PolicyException(
          "a policy was built for a newer Java than this one (%s); build it with --release 17, or run a newer Java: %s"
              .formatted(Runtime.version().feature(), cause.getMessage()),
          problem);
    }
    return new PolicyException(
        "cannot load a policy: "
            + problem
            + (problem.getCause() == null ? "" : ", because of " + cause),
        problem);
  }
}
