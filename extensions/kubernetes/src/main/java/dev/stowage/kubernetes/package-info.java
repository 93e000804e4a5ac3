/**
 * Turns Kubernetes manifests and dumps into machines and requests that Stowage judges as
 * kube-scheduler would. Start at {@link dev.stowage.kubernetes.ManifestReader}.
 */
@NullMarked
package dev.stowage.kubernetes;

import org.jspecify.annotations.NullMarked;
