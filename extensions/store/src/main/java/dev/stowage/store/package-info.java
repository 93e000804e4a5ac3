/** Durable state and failover. Start at {@link Store}. */
@NullMarked
package dev.stowage.store;

import org.jspecify.annotations.NullMarked;
