/**
 * What the live scheduler decides, with no threads and no I/O: one thread tells a {@link
 * dev.stowage.kubernetes.internal.control.Controller} what is seen, and it answers with calls.
 */
@NullMarked
package dev.stowage.kubernetes.internal.control;

import org.jspecify.annotations.NullMarked;
