/** {@code stowage place}. */
@NullMarked
package dev.stowage.cli.place;

import org.jspecify.annotations.NullMarked;
