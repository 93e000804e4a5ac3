/**
 * The scheduler's workings. {@link dev.stowage.scheduler.internal.Round} is the loop that ties them
 * together.
 */
@NullMarked
package dev.stowage.scheduler.internal;

import org.jspecify.annotations.NullMarked;
