/**
 * Whether a machine can take a request, and if not, why. Each rule takes a list to add its reasons
 * to, or null when only the answer is wanted.
 */
@NullMarked
package dev.stowage.core.internal.admission;

import org.jspecify.annotations.NullMarked;
