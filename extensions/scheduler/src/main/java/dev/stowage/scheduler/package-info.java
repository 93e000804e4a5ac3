/**
 * Decides whose work runs next. Start at {@link Scheduler}.
 *
 * <p>A scheduler is thread-safe and its builders are not; everything else is immutable. A {@link
 * Rejection} or an {@link IllegalArgumentException} means that nothing changed. Amounts are in the
 * units of {@link dev.stowage.spi.Resources}. Only Stowage implements the interfaces here, and they
 * may gain methods.
 */
@NullMarked
package dev.stowage.scheduler;

import org.jspecify.annotations.NullMarked;
