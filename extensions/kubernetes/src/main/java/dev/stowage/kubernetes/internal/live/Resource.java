package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.translate.Identity;
import java.util.List;

/**
 * A kind of object, and where the API server has it.
 *
 * @param group empty for the core group
 */
public record Resource(
    String kind, String group, String version, String plural, boolean namespaced) {
  public static final Resource NODES = core("Node", "nodes", false);
  public static final Resource PODS = core("Pod", "pods", true);
  public static final Resource NAMESPACES = core("Namespace", "namespaces", false);
  static final List<Resource> ESSENTIAL = List.of(NODES, PODS, NAMESPACES);
  static final Resource VOLUMES = core("PersistentVolume", "persistentvolumes", false);
  static final Resource CLAIMS = core("PersistentVolumeClaim", "persistentvolumeclaims", true);

  public static final List<Resource> STORAGE =
      List.of(
          VOLUMES,
          CLAIMS,
          storage("StorageClass", "storageclasses", false),
          storage("CSINode", "csinodes", false),
          storage("CSIDriver", "csidrivers", false),
          storage("CSIStorageCapacity", "csistoragecapacities", true),
          storage("VolumeAttachment", "volumeattachments", false));

  public static Resource core(String kind, String plural, boolean namespaced) {
    return new Resource(kind, "", "v1", plural, namespaced);
  }

  private static Resource storage(String kind, String plural, boolean namespaced) {
    return new Resource(kind, "storage.k8s.io", "v1", plural, namespaced);
  }

  public static Resource of(PodGroupApi api) {
    return new Resource(PodGroupApi.KIND, api.group, api.version, "podgroups", true);
  }

  public String apiVersion() {
    return group.isEmpty() ? version : group + "/" + version;
  }

  /** With an empty namespace, of all. */
  String path(String namespace) {
    return (group.isEmpty() ? "/api/" : "/apis/")
        + apiVersion()
        + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
        + "/"
        + plural;
  }

  /** The object with a key of the form {@code namespace/name} or {@code name}. */
  Identity identityOf(String key) {
    int slash = key.indexOf('/');
    return new Identity(kind, key.substring(0, Math.max(0, slash)), key.substring(slash + 1));
  }

  String pathOf(String key) {
    Identity id = identityOf(key);
    return path(id.namespace()) + "/" + id.name();
  }

  @Override
  public String toString() {
    return group.isEmpty() ? plural : plural + "." + group;
  }
}
