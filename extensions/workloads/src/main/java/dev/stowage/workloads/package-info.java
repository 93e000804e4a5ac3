/**
 * Work that looks after itself, on a cluster that grows and shrinks. Start at {@link Workloads}.
 *
 * <p>Hosts implement {@link ContainerRuntime} and {@link Provisioner}. {@link Workloads} and its
 * {@link Rebalancer} are thread-safe and builders are not; everything else is immutable. An {@link
 * IllegalArgumentException} means that nothing changed. Prices are in any one currency. Only
 * Stowage implements the other interfaces, and they may gain methods.
 */
@NullMarked
package dev.stowage.workloads;

import org.jspecify.annotations.NullMarked;
