/** Decides whose work runs next. Start at {@link dev.stowage.scheduler.Scheduler}. */
@NullMarked
package dev.stowage.scheduler;

import org.jspecify.annotations.NullMarked;
