/**
 * Three ways to find the best machine, which all give the same answer: the highest score among
 * those that can take the request, then the smallest id.
 */
@NullMarked
package dev.stowage.core.internal.search;

import org.jspecify.annotations.NullMarked;
