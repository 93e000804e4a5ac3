/** The ways to find a first layout, and to make it better. */
@NullMarked
package dev.stowage.planner.internal.search;

import org.jspecify.annotations.NullMarked;
