/** Two collections that the indexes need, and that the JDK and Guava lack. */
@NullMarked
package dev.stowage.core.internal.collect;

import org.jspecify.annotations.NullMarked;
