/**
 * Extend {@link dev.stowage.testkit.PolicyContract} to check a policy under JUnit, or run {@link
 * dev.stowage.testkit.PolicyVerifier} from any program.
 */
@NullMarked
package dev.stowage.testkit;

import org.jspecify.annotations.NullMarked;
