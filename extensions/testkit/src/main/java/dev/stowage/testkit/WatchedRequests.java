package dev.stowage.testkit;

import dev.stowage.spi.RequestField;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScorePart;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Requests that tell when a score reads what it promised not to. No history can hold all the labels
 * and images that a policy looks for, so the look itself is the fault.
 */
final class WatchedRequests {
  private static final Map<String, RequestField> FIELD_OF_METHOD =
      Map.ofEntries(
          Map.entry("resources", RequestField.RESOURCES),
          Map.entry("estimatedUse", RequestField.RESOURCES),
          Map.entry("gpus", RequestField.RESOURCES),
          Map.entry("images", RequestField.IMAGES),
          Map.entry("labels", RequestField.LABELS),
          Map.entry("ports", RequestField.PORTS),
          Map.entry("machineSelector", RequestField.MACHINE_SELECTOR),
          Map.entry("preferences", RequestField.PREFERENCES),
          Map.entry("tolerates", RequestField.TOLERATIONS),
          Map.entry("affinities", RequestField.AFFINITIES),
          Map.entry("spreads", RequestField.SPREADS));

  private WatchedRequests() {}

  /** For a score under the scope {@code MACHINE}. The consumer is given the fault, in words. */
  static RequestView ofMachineScore(RequestView request, Consumer<String> onFault) {
    return watched(
        request,
        method -> {
          if (method.equals("labels") || method.equals("images")) {
            onFault.accept("its score reads the request's " + method);
          }
        });
  }

  /** For a part that says which fields it depends on. */
  static RequestView ofPart(RequestView request, ScorePart part, Consumer<String> onFault) {
    return watched(
        request,
        method -> {
          RequestField field = FIELD_OF_METHOD.get(method);
          if (method.equals("name")) {
            onFault.accept(
                "its part "
                    + part.name()
                    + " reads the request's name, so it must not call dependsOn");
          } else if (field != null && !part.fields().orElseThrow().contains(field)) {
            onFault.accept(
                "its part %s calls %s() on the request, but does not depend on RequestField.%s"
                    .formatted(part.name(), method, field));
          }
        });
  }

  private static RequestView watched(RequestView request, Consumer<String> onCall) {
    return (RequestView)
        Proxy.newProxyInstance(
            RequestView.class.getClassLoader(),
            new Class<?>[] {RequestView.class},
            (proxy, method, arguments) -> {
              onCall.accept(method.getName());
              return method.invoke(request, arguments);
            });
  }
}
