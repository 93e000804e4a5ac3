/** Plays histories on a policy, and holds what it answers to the rules. */
@NullMarked
package dev.stowage.testkit.internal.check;

import org.jspecify.annotations.NullMarked;
