/** The command that plans moves. */
@NullMarked
package dev.stowage.cli.rebalance;

import org.jspecify.annotations.NullMarked;
