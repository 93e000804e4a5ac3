/**
 * Durable state and failover. Start at {@link Store}. Only Stowage implements the interfaces here,
 * and they may gain methods.
 */
@NullMarked
package dev.stowage.store;

import org.jspecify.annotations.NullMarked;
