/**
 * Reads CSV, queue and scenario files as people save them. A file is read whole, or not at all with
 * an {@link InputException}. Any thread may call the readers.
 */
@NullMarked
package dev.stowage.formats;

import org.jspecify.annotations.NullMarked;
