/**
 * Implement {@link dev.stowage.spi.PlacementPolicy} to decide where containers go.
 *
 * <p>CPU and GPU are in thousandths, and memory in bytes. The value classes are immutable, and
 * throw {@link IllegalArgumentException} for a bad argument. Policies implement {@link
 * PlacementPolicy}, {@link LearningPolicy}, {@link Scorer} and {@link Selector.Visitor}. The engine
 * implements the other interfaces, which may gain methods. A view is valid only on the thread and
 * during the call that it is passed to.
 */
@NullMarked
package dev.stowage.spi;

import org.jspecify.annotations.NullMarked;
