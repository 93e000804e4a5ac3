/** Replays timed work in virtual time. Start at {@link dev.stowage.simulator.Simulation}. */
@NullMarked
package dev.stowage.simulator;

import org.jspecify.annotations.NullMarked;
