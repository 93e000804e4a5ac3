package dev.stowage.kubernetes;

/**
 * Label keys. Those with an {@code @} are Stowage's own; Kubernetes allows no such key, so none can
 * clash.
 */
final class Keys {
  static final String NAMESPACE = "@namespace";

  /** Followed by the key of a label of the pod's namespace. */
  static final String NAMESPACE_LABEL = "@namespace/";

  static final String TERMINATING = "@terminating";

  /** The workload that a pod belongs to, as {@code Deployment/cart}. */
  static final String OWNER = "@owner";

  static final String HOSTNAME = "kubernetes.io/hostname";
  static final String ZONE = "topology.kubernetes.io/zone";
  static final String TEMPLATE_HASH = "pod-template-hash";
  static final String UNSCHEDULABLE = "node.kubernetes.io/unschedulable";

  private Keys() {}
}
