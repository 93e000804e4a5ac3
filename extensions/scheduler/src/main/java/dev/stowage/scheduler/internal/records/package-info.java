/**
 * What a store keeps of a scheduler, as typed records. It is exported to Stowage's modules alone,
 * and promises nothing.
 */
@NullMarked
package dev.stowage.scheduler.internal.records;

import org.jspecify.annotations.NullMarked;
