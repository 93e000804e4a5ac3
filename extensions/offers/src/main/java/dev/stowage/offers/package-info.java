/**
 * Two-level scheduling: free room is offered to frameworks, which choose for themselves. Start at
 * {@link dev.stowage.offers.Offers}.
 */
@NullMarked
package dev.stowage.offers;

import org.jspecify.annotations.NullMarked;
