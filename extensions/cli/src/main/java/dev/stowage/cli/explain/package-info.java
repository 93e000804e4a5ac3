/** {@code stowage explain}. */
@NullMarked
package dev.stowage.cli.explain;

import org.jspecify.annotations.NullMarked;
