/**
 * Implement {@link dev.stowage.spi.PlacementPolicy} to decide where containers go.
 *
 * <p>CPU and GPU are in thousandths, and memory in bytes. The value classes are immutable, and
 * throw {@link IllegalArgumentException} for a bad argument. The views are implemented by the
 * engine, and are valid only on the thread and during the call that they are passed to.
 */
@NullMarked
package dev.stowage.spi;

import org.jspecify.annotations.NullMarked;
