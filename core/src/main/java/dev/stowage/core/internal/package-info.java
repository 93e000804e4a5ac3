/** The cluster behind the exported interfaces. Nothing in or under this package is promised. */
@NullMarked
package dev.stowage.core.internal;

import org.jspecify.annotations.NullMarked;
