/** Which pods must start together. Manifests and the live scheduler share these rules. */
@NullMarked
package dev.stowage.kubernetes.internal.gangs;

import org.jspecify.annotations.NullMarked;
