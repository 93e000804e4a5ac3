/**
 * Work that looks after itself, on a cluster that grows and shrinks. Start at {@link Workloads}.
 */
@NullMarked
package dev.stowage.workloads;

import org.jspecify.annotations.NullMarked;
