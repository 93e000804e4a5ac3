/**
 * How good and how quick the planner is. These are programs and not JMH benchmarks, as one run
 * takes seconds.
 */
@NullMarked
package dev.stowage.benchmarks.planning;

import org.jspecify.annotations.NullMarked;
