/**
 * A scan and the indexes that stand in for it, which all find the same machine: the highest score
 * among those that can take the request, then the smallest id.
 */
@NullMarked
package dev.stowage.core.internal.search;

import org.jspecify.annotations.NullMarked;
