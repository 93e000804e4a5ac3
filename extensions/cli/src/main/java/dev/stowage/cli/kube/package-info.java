/** {@code stowage kube}. */
@NullMarked
package dev.stowage.cli.kube;

import org.jspecify.annotations.NullMarked;
