/**
 * The job that is next in line, on machines or under a ceiling; and the work that may use booked
 * room meanwhile.
 */
@NullMarked
package dev.stowage.scheduler.internal.holds;

import org.jspecify.annotations.NullMarked;
