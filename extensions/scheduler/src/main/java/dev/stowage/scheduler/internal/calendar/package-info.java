/**
 * Room over time: what will be free on a machine or under a ceiling, and whether a start would
 * delay a booking. It changes nothing.
 */
@NullMarked
package dev.stowage.scheduler.internal.calendar;

import org.jspecify.annotations.NullMarked;
