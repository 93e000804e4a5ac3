package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Lists what a dump of a cluster would have. It only reads. */
public final class ClusterDump {
  private static final List<Resource> RESOURCES =
      Stream.of(
              Stream.of(
                  Resource.NODES,
                  Resource.PODS,
                  Resource.NAMESPACES,
                  new Resource("Deployment", "apps", "v1", "deployments", true),
                  new Resource("StatefulSet", "apps", "v1", "statefulsets", true),
                  new Resource("DaemonSet", "apps", "v1", "daemonsets", true),
                  Resource.core("LimitRange", "limitranges", true),
                  Resource.core("ResourceQuota", "resourcequotas", true),
                  new Resource(
                      "PriorityClass", "scheduling.k8s.io", "v1", "priorityclasses", false),
                  new Resource("RuntimeClass", "node.k8s.io", "v1", "runtimeclasses", false)),
              Resource.STORAGE.stream(),
              Stream.of(PodGroupApi.values()).map(Resource::of))
          .flatMap(some -> some)
          .toList();

  /**
   * A kind that the user may not list in full.
   *
   * @param listedIn the one namespace in which it could be listed, or empty
   */
  public record Gap(Resource resource, String listedIn) {}

  private final Access access;

  /** With a null context it takes the current one. */
  public ClusterDump(List<Path> kubeconfigs, @Nullable String context) {
    access = Kubeconfig.read(kubeconfigs, context);
  }

  /** That of the context. */
  public String namespace() {
    return access.namespace();
  }

  /**
   * Gives each object with the server's address. What it may not list everywhere it tries in a
   * namespace.
   */
  public List<Gap> read(String namespace, BiConsumer<String, JsonNode> objects)
      throws InterruptedException {
    List<Gap> gaps = new ArrayList<>();
    try (ApiServer api = new ApiServer(access)) {
      for (Resource resource : RESOURCES) {
        if (!list(api, resource, "", objects)) {
          gaps.add(
              new Gap(
                  resource,
                  resource.namespaced() && list(api, resource, namespace, objects)
                      ? namespace
                      : ""));
        }
      }
    }
    return gaps;
  }

  /** False if it is forbidden. */
  private static boolean list(
      ApiServer api, Resource resource, String namespace, BiConsumer<String, JsonNode> objects)
      throws InterruptedException {
    try {
      Pages.list(
          api,
          resource.path(namespace)
              + "?fieldSelector="
              + (resource.equals(Resource.PODS) ? "status.phase!%3DFailed" : ""),
          item ->
              objects.accept(
                  api.url,
                  item.asObject()
                      .put("kind", resource.kind())
                      .put("apiVersion", resource.apiVersion())));
      return true;
    } catch (IOException e) {
      int code = e instanceof ApiServer.Refused refused ? refused.code : 0;
      // A cluster that does not have a kind has none of it.
      if (code == 403 || (code == 404 && !resource.group().isEmpty())) {
        return code == 404;
      }
      throw api.unusable(e);
    }
  }
}
