/** The charts of each page, and the file that holds them. */
@NullMarked
package dev.stowage.reports.internal;

import org.jspecify.annotations.NullMarked;
