/** The tree of queues, their quotas and use, and the fair order between them. */
@NullMarked
package dev.stowage.scheduler.internal.queue;

import org.jspecify.annotations.NullMarked;
