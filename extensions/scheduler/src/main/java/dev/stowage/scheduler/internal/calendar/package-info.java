/** Room over time: the hold for the job that is next in line, and backfill into that room. */
@NullMarked
package dev.stowage.scheduler.internal.calendar;

import org.jspecify.annotations.NullMarked;
