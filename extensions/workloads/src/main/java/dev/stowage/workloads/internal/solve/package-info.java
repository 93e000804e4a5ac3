/** The two searches for a cheapest choice, in plain numbers. */
@NullMarked
package dev.stowage.workloads.internal.solve;

import org.jspecify.annotations.NullMarked;
