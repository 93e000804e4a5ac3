/**
 * A problem as flat arrays and counts, in which a container can be put and taken in nanoseconds.
 */
@NullMarked
package dev.stowage.planner.internal.model;

import org.jspecify.annotations.NullMarked;
