/** What hosts read: why work waits, the demand, and figures. Nothing is decided here. */
@NullMarked
package dev.stowage.scheduler.internal.status;

import org.jspecify.annotations.NullMarked;
