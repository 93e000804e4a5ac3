/** A policy's class files: the constants in them, and copies that can be measured. */
@NullMarked
package dev.stowage.testkit.internal.code;

import org.jspecify.annotations.NullMarked;
