/**
 * Start at {@link dev.stowage.core.Cluster}, or at {@link dev.stowage.core.ContainerManager} for
 * the smallest API. The engine implements the interfaces here, and they may gain methods; only
 * {@link dev.stowage.core.Journal} is for hosts to implement. Everything but a cluster and the
 * builders is immutable.
 */
@NullMarked
package dev.stowage.core;

import org.jspecify.annotations.NullMarked;
