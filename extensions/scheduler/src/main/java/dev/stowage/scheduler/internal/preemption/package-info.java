/** Who is owed room, which running jobs give it up, and how fast. */
@NullMarked
package dev.stowage.scheduler.internal.preemption;

import org.jspecify.annotations.NullMarked;
