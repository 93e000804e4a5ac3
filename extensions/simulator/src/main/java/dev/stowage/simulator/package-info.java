/**
 * Replays timed work in virtual time, with a {@link Simulation}, and measures how tightly policies
 * pack, with a {@link Comparison}.
 *
 * <p>Those two and the builders are not thread-safe; everything else is immutable. Amounts are in
 * the units of {@link dev.stowage.spi.Resources}, and shares in percent. Only Stowage implements
 * the interfaces here, and they may gain methods.
 */
@NullMarked
package dev.stowage.simulator;

import org.jspecify.annotations.NullMarked;
