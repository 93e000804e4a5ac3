/** The commands on policies: {@code policies} and {@code verify}. */
@NullMarked
package dev.stowage.cli.policy;

import org.jspecify.annotations.NullMarked;
