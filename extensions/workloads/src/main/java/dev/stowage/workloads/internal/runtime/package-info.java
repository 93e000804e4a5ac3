/**
 * What every controller stands on: its members, the time, the ledger's changes, and the calls to
 * the host.
 */
@NullMarked
package dev.stowage.workloads.internal.runtime;

import org.jspecify.annotations.NullMarked;
