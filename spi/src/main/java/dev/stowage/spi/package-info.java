/**
 * Implement {@link dev.stowage.spi.PlacementPolicy} to decide where containers go. The views in
 * this package are implemented by the engine and may gain methods; the value classes are immutable.
 */
@NullMarked
package dev.stowage.spi;

import org.jspecify.annotations.NullMarked;
