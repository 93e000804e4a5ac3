/**
 * Start at {@link dev.stowage.planner.Planner}. Only {@link dev.stowage.planner.Goal} is for others
 * to implement; the other interfaces here may gain methods.
 */
@NullMarked
package dev.stowage.planner;

import org.jspecify.annotations.NullMarked;
