/** What every command prints with: the streams, the three formats, and exit statuses. */
@NullMarked
package dev.stowage.cli.output;

import org.jspecify.annotations.NullMarked;
