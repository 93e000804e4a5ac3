/**
 * Indexes of labels, which follow the ledger: the machines in each domain or behind a selector, and
 * how many containers of some kind each domain has. Each is built when it is first asked for.
 */
@NullMarked
package dev.stowage.core.internal.topology;

import org.jspecify.annotations.NullMarked;
