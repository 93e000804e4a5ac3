/**
 * Stowage for Kubernetes. {@link dev.stowage.kubernetes.ManifestReader} turns manifests and dumps
 * into machines and requests that are judged as kube-scheduler would, and {@link
 * dev.stowage.kubernetes.KubeScheduler} schedules a live cluster.
 */
@NullMarked
package dev.stowage.kubernetes;

import org.jspecify.annotations.NullMarked;
