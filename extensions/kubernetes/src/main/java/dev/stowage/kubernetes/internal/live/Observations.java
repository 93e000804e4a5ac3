package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.control.Observation;
import dev.stowage.kubernetes.internal.control.SeenPod;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.Binder;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.Nodes;
import dev.stowage.kubernetes.internal.volumes.StorageObject;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns watched objects, or null for those that have gone, into what a controller is told. */
public final class Observations {
  private Observations() {}

  /** Loads the model's many classes, which can be done while the first requests are made. */
  static void warmUp() {
    ObjectNode pod = ApiServer.JSON.createObjectNode();
    pod.putObject("metadata").put("name", "p");
    ofNode("n", pod, line -> {});
    pod.putObject("spec").putArray("containers").addObject();
    ofPod("p", pod);
  }

  public static Observation ofPod(String name, @Nullable JsonNode pod) {
    if (pod == null) {
      return new Observation.OfPod(name, null, null);
    }
    PodGroupApi.copyAnnotationToLabel(pod);
    if (pod.path("status").path("phase").asString("").equals("Succeeded")) {
      return new Observation.OfPod(name, null, Succeeded.of(Resource.PODS.identityOf(name), pod));
    }
    return new Observation.OfPod(name, SeenPod.of(pod), null);
  }

  public static Observation ofStorage(
      Identity id, @Nullable JsonNode object, Consumer<String> log) {
    try {
      return new Observation.OfStorage(id, object == null ? null : StorageObject.of(id, object));
    } catch (BadField | IllegalArgumentException | ArithmeticException e) {
      log.accept(id + " is not used, as it cannot be read: " + e.getMessage());
      return new Observation.OfStorage(id, null);
    }
  }

  public static Observation ofNode(String name, @Nullable JsonNode node, Consumer<String> log) {
    try {
      return new Observation.OfNode(
          name, node == null ? null : Nodes.translate(name, Binder.bind(node, Node.class)));
    } catch (BadField | IllegalArgumentException | ArithmeticException e) {
      log.accept("node " + name + " is not used, as it cannot be read: " + e.getMessage());
      return new Observation.OfNode(name, null);
    }
  }

  public static Observation ofNamespace(String name, @Nullable JsonNode namespace) {
    if (namespace == null) {
      return new Observation.OfNamespace(name, null);
    }
    Map<String, String> labels = new TreeMap<>();
    namespace
        .path("metadata")
        .path("labels")
        .forEachEntry((key, value) -> labels.put(key, value.asString("")));
    // Every pod carries this one already.
    labels.remove(Keys.NAMESPACE_NAME);
    return new Observation.OfNamespace(name, labels);
  }
}
