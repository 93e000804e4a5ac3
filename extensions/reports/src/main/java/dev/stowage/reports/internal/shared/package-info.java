/** The figures and words that the pages share with the command. It promises nothing. */
@NullMarked
package dev.stowage.reports.internal.shared;

import org.jspecify.annotations.NullMarked;
