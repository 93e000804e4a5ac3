/** Batch jobs and cron jobs. */
@NullMarked
package dev.stowage.workloads.internal.job;

import org.jspecify.annotations.NullMarked;
