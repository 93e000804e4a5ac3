package dev.stowage.store.internal;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * One record as it is stored.
 *
 * @param name unique for its kind, in ASCII
 * @param body JSON in ASCII; null in a row that is to be deleted
 */
record Row(String kind, String name, @Nullable String body) {
  /** The sum of these over all rows is kept beside them, so a changed, lost or added row shows. */
  long checksum() {
    return body == null
        ? 0
        : Hashing.farmHashFingerprint64()
            .hashString(kind + '\n' + name + '\n' + body, StandardCharsets.US_ASCII)
            .asLong();
  }
}
