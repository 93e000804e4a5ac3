/** Takes in what hosts measure, and marks it as stale when it grows old. */
@NullMarked
package dev.stowage.core.internal.measurement;

import org.jspecify.annotations.NullMarked;
