/**
 * The ways into the scheduler. {@code Engine} builds the parts in the packages below, and lists the
 * phases that a {@code Round} runs.
 */
@NullMarked
package dev.stowage.scheduler.internal;

import org.jspecify.annotations.NullMarked;
