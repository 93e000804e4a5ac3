/**
 * The firm bookings: deadlines and windows. It makes them, starts their work on time, and plans
 * again when room is lost.
 */
@NullMarked
package dev.stowage.scheduler.internal.promises;

import org.jspecify.annotations.NullMarked;
