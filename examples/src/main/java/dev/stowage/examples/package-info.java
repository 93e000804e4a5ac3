/** Small programs that embed Stowage. The manual quotes them. */
@NullMarked
package dev.stowage.examples;

import org.jspecify.annotations.NullMarked;
