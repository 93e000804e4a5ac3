/**
 * The scheduler's state as typed records: what has changed for a store to write, and the way back.
 */
@NullMarked
package dev.stowage.scheduler.internal.persistence;

import org.jspecify.annotations.NullMarked;
