/** Heartbeats: what machines report, what they are told, and what follows when they fall silent. */
@NullMarked
package dev.stowage.scheduler.internal.health;

import org.jspecify.annotations.NullMarked;
