/**
 * The only writer of a job's state. It keeps the ledger, the queues' accounts and the backlog in
 * step with that state.
 */
@NullMarked
package dev.stowage.scheduler.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
