/**
 * {@code OpenStore} gathers changes, {@code Records} makes rows of them, and a {@code Database}
 * keeps those.
 */
@NullMarked
package dev.stowage.store.internal;

import org.jspecify.annotations.NullMarked;
