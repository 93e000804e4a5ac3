package dev.stowage.kubernetes.internal.translate;

/**
 * Label keys. Those with an {@code @} are Stowage's own; Kubernetes allows no such key, so none can
 * clash.
 */
public final class Keys {
  public static final String NAMESPACE = "@namespace";

  /** Followed by the key of a label of the pod's namespace. */
  public static final String NAMESPACE_LABEL = "@namespace/";

  static final String TERMINATING = "@terminating";

  /** The workload that a pod belongs to, as {@code Deployment/cart}. */
  public static final String OWNER = "@owner";

  public static final String GANG = "stowage.dev/gang";

  public static final String GANG_SIZE = "stowage.dev/gang-size";

  /** The Volcano PodGroup that a pod's annotation names. */
  public static final String POD_GROUP = "@pod-group";

  public static final String HOSTNAME = "kubernetes.io/hostname";
  public static final String GPU_MODEL = "nvidia.com/gpu.product";
  public static final String ZONE = "topology.kubernetes.io/zone";
  public static final String TEMPLATE_HASH = "pod-template-hash";
  public static final String REVISION_HASH = "controller-revision-hash";
  public static final String NAMESPACE_NAME = "kubernetes.io/metadata.name";
  static final String UNSCHEDULABLE = "node.kubernetes.io/unschedulable";

  private Keys() {}
}
