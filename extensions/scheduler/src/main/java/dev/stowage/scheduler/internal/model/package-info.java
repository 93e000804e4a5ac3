/**
 * Jobs, tasks and the values that they are made of. Only {@code lifecycle} may change a job or a
 * task.
 */
@NullMarked
package dev.stowage.scheduler.internal.model;

import org.jspecify.annotations.NullMarked;
