/** Puts the controllers back from their records. */
@NullMarked
package dev.stowage.workloads.internal.persistence;

import org.jspecify.annotations.NullMarked;
