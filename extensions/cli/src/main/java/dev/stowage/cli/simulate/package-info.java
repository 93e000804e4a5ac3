/** {@code stowage simulate}. */
@NullMarked
package dev.stowage.cli.simulate;

import org.jspecify.annotations.NullMarked;
