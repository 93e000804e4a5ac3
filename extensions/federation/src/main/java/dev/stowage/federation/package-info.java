/**
 * Several schedulers, called cells, behind one router. Start at {@link
 * dev.stowage.federation.Router}.
 */
@NullMarked
package dev.stowage.federation;

import org.jspecify.annotations.NullMarked;
