package dev.stowage.store.internal;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * One record as it is stored.
 *
 * @param name unique for its kind, in ASCII
 * @param body JSON in ASCII; null in a row that is to be deleted
 * @param checksum the sum of these over all rows is kept beside them, so a changed, lost or added
 *     row shows
 */
record Row(String kind, String name, @Nullable String body, long checksum) {
  Row(String kind, String name, @Nullable String body) {
    this(
        kind,
        name,
        body,
        body == null
            ? 0
            : Hashing.farmHashFingerprint64()
                .hashString(kind + '\n' + name + '\n' + body, StandardCharsets.US_ASCII)
                .asLong());
  }
}
