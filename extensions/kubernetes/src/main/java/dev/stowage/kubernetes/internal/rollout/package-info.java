/** What controllers do when a manifest changes the template of a workload that has pods. */
@NullMarked
package dev.stowage.kubernetes.internal.rollout;

import org.jspecify.annotations.NullMarked;
