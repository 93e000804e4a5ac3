/** The controllers. {@code LockedWorkloads} is the way in. */
@NullMarked
package dev.stowage.workloads.internal;

import org.jspecify.annotations.NullMarked;
