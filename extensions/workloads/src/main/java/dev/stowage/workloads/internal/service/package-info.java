/** Services: replicas, rolling updates, and scaling on load. */
@NullMarked
package dev.stowage.workloads.internal.service;

import org.jspecify.annotations.NullMarked;
