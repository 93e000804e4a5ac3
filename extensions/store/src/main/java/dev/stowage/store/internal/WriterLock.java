package dev.stowage.store.internal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An operating-system lock on a file beside the database, which ends with its process. */
final class WriterLock implements AutoCloseable {
  /**
   * Closing any channel of a file drops all of this process's locks on it, so a second one is never
   * opened.
   */
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private WriterLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Null if another has it. The file is never deleted, or two could each lock one of that name. */
  static @Nullable WriterLock tryLock(Path file) throws IOException {
    synchronized (HELD) {
      if (HELD.contains(file)) {
        return null;
      }
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        if (channel.tryLock() != null) {
          HELD.add(file);
          return new WriterLock(file, channel);
        }
        return null;
      } finally {
        if (!HELD.contains(file)) {
          channel.close();
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (HELD) {
      HELD.remove(file);
      channel.close();
    }
  }
}
