/** Splits text into records and cells. */
@NullMarked
package dev.stowage.formats.internal.text;

import org.jspecify.annotations.NullMarked;
