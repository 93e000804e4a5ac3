/**
 * Finding, configuring and calling policies, which are code that the engine does not trust to
 * behave.
 */
@NullMarked
package dev.stowage.core.internal.policy;

import org.jspecify.annotations.NullMarked;
