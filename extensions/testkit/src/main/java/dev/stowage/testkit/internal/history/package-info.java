/** Histories as data, which can be played, told, printed as Java and made smaller. */
@NullMarked
package dev.stowage.testkit.internal.history;

import org.jspecify.annotations.NullMarked;
