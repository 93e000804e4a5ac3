/** The commands on a store: {@code status}, {@code stop}, {@code pause} and {@code resume}. */
@NullMarked
package dev.stowage.cli.state;

import org.jspecify.annotations.NullMarked;
