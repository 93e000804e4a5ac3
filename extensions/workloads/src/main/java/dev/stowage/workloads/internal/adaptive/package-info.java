/** Adaptive applications, whose pallet sizes and places its own execution containers. */
@NullMarked
package dev.stowage.workloads.internal.adaptive;

import org.jspecify.annotations.NullMarked;
