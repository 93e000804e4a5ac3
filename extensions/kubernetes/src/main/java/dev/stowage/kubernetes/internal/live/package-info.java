/**
 * The threads and the I/O around a controller: the connection, the lease, watches, writes and
 * metrics.
 */
@NullMarked
package dev.stowage.kubernetes.internal.live;

import org.jspecify.annotations.NullMarked;
