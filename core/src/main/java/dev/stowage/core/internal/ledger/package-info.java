/**
 * The state: machines, containers and the counts derived from them. Not thread-safe; the cluster's
 * lock guards it.
 */
@NullMarked
package dev.stowage.core.internal.ledger;

import org.jspecify.annotations.NullMarked;
