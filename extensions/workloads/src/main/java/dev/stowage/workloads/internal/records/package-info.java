/**
 * What a store keeps of the workloads, as typed records. It is exported to the store alone, and
 * promises nothing.
 */
@NullMarked
package dev.stowage.workloads.internal.records;

import org.jspecify.annotations.NullMarked;
