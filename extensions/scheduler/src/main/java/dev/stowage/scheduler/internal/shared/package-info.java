/** Small tools that Stowage's modules share. It is exported to them alone, and promises nothing. */
@NullMarked
package dev.stowage.scheduler.internal.shared;

import org.jspecify.annotations.NullMarked;
