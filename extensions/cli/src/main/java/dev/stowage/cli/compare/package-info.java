/** {@code stowage compare}. */
@NullMarked
package dev.stowage.cli.compare;

import org.jspecify.annotations.NullMarked;
