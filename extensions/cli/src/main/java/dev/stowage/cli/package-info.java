/**
 * The {@code stowage} command. Its commands, flags and output are promised; its classes are not.
 */
@NullMarked
package dev.stowage.cli;

import org.jspecify.annotations.NullMarked;
