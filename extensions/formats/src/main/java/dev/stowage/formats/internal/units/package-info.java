/** Numbers and their units, as people write them. */
@NullMarked
package dev.stowage.formats.internal.units;

import org.jspecify.annotations.NullMarked;
