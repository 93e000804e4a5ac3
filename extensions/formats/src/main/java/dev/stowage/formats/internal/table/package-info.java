/** Finds the header of a table, matches it to the columns that a reader knows, and reads cells. */
@NullMarked
package dev.stowage.formats.internal.table;

import org.jspecify.annotations.NullMarked;
