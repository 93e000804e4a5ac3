/** Who waits, in what order, and what would make a refused job worth another try. */
@NullMarked
package dev.stowage.scheduler.internal.waiting;

import org.jspecify.annotations.NullMarked;
