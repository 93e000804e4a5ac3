/** The options and files that several commands take. */
@NullMarked
package dev.stowage.cli.input;

import org.jspecify.annotations.NullMarked;
