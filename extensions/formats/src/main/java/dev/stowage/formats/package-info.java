/**
 * Reads CSV files as people save them. A file is read whole, or not at all with an {@link
 * dev.stowage.formats.InputException}.
 */
@NullMarked
package dev.stowage.formats;

import org.jspecify.annotations.NullMarked;
