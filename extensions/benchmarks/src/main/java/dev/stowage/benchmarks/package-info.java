/**
 * JMH benchmarks. A claim is a ratio between rows of one run; docs/performance.md has the commands.
 */
@NullMarked
package dev.stowage.benchmarks;

import org.jspecify.annotations.NullMarked;
