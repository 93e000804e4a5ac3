/** Plans moves in a what-if, and makes them within budgets. */
@NullMarked
package dev.stowage.workloads.internal.rebalance;

import org.jspecify.annotations.NullMarked;
