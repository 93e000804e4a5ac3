/** Draws histories that have what a policy reads. */
@NullMarked
package dev.stowage.testkit.internal.generate;

import org.jspecify.annotations.NullMarked;
