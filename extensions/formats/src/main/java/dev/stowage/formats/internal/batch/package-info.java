/** The logs of batch systems. */
@NullMarked
package dev.stowage.formats.internal.batch;

import org.jspecify.annotations.NullMarked;
