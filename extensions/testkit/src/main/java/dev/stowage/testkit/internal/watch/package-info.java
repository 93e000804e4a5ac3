/** Views that note what a policy reads through them. */
@NullMarked
package dev.stowage.testkit.internal.watch;

import org.jspecify.annotations.NullMarked;
