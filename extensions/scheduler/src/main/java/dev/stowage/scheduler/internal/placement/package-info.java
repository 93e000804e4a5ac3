/** Finds work its machines through the ledger, and starts it there. */
@NullMarked
package dev.stowage.scheduler.internal.placement;

import org.jspecify.annotations.NullMarked;
