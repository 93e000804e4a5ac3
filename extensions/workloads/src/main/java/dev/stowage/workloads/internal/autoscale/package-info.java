/** Orders machines for the work that waits, and gives back those that are not needed. */
@NullMarked
package dev.stowage.workloads.internal.autoscale;

import org.jspecify.annotations.NullMarked;
