/**
 * From a task to a solution: builds the model, runs the searches, and has the ledger check the
 * result.
 */
@NullMarked
package dev.stowage.planner.internal;

import org.jspecify.annotations.NullMarked;
