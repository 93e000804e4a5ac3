/** Nodes and pods as machines and requests, for manifests and the live scheduler alike. */
@NullMarked
package dev.stowage.kubernetes.internal.translate;

import org.jspecify.annotations.NullMarked;
