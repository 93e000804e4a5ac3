/** The shipped policies. They see only the SPI, which shows that it is enough. */
@NullMarked
package dev.stowage.policies.builtin;

import org.jspecify.annotations.NullMarked;
