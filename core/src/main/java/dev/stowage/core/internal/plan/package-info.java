/**
 * Plans: their steps, the check that each step must pass, and the transaction that makes them whole
 * or nothing.
 */
@NullMarked
package dev.stowage.core.internal.plan;

import org.jspecify.annotations.NullMarked;
