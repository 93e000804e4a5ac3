package dev.stowage.formats;

import dev.stowage.formats.internal.text.TextFile;
import dev.stowage.scheduler.QueueSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Reads a tree of queues from Stowage's YAML or YARN's {@code capacity-scheduler.xml}. */
public final class QueueFile {
  /** Aliases and repeated names can make a small file describe a vast tree. */
  static final int MAX_QUEUES = 10_000;

  static final int MAX_DEPTH = 32;

  private QueueFile() {}

  /**
   * The queues under the root. The format is told from the content.
   *
   * @param warnings told of what was passed over or assumed
   * @throws InputException if the file is missing or wrong
   */
  public static List<QueueSpec> read(Path file, Consumer<String> warnings) {
    String text = TextFile.read(file, TextFile.TREE_MB, warnings);
    return text.stripLeading().startsWith("<")
        ? new YarnQueues(file, HadoopProperties.parse(file, text)).read(warnings)
        : new YamlQueues(file).read(text);
  }
}
