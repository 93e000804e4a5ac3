package dev.stowage.cli.kube;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.stowage.formats.InputException;
import dev.stowage.formats.QueueFile;
import dev.stowage.scheduler.QueueSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;

/**
 * Reads a queue file again when its contents change. It polls, as a mounted ConfigMap changes by a
 * link further up the path, of which a file watch is not told.
 */
final class QueueReloader implements AutoCloseable {
  private final Path file;
  private final Consumer<String> log;
  private final Timer timer = new Timer("stowage-queues", true);
  private Optional<HashCode> taken;
  private Optional<HashCode> lastSeen;

  /** Make it before the file is first read, so that no change is missed. */
  QueueReloader(Path file, Consumer<String> log) {
    this.file = file;
    this.log = log;
    taken = contents();
    lastSeen = taken;
  }

  void start(Consumer<List<QueueSpec>> reconfigure) {
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            poll(reconfigure);
          }
        },
        1000,
        1000);
  }

  /** Only what is seen twice is read, since a file that is half written may be valid. */
  void poll(Consumer<List<QueueSpec>> reconfigure) {
    Optional<HashCode> now = contents();
    if (now.equals(lastSeen) && !now.equals(taken)) {
      taken = now;
      try {
        reconfigure.accept(QueueFile.read(file, log));
        log.accept("read the queues again from " + file);
      } catch (InputException | IllegalArgumentException e) {
        log.accept("keeping the old queues, as the new ones are wrong: " + e.getMessage());
      }
    }
    lastSeen = now;
  }

  /** Empty for a pipe, which can be read only once, and for a file that is not there. */
  private Optional<HashCode> contents() {
    try {
      return Files.isRegularFile(file)
          ? Optional.of(MoreFiles.asByteSource(file).hash(Hashing.sha256()))
          : Optional.empty();
    } catch (IOException readerWillSayWhy) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    timer.cancel();
  }
}
