package dev.stowage.cli.output;

import dev.stowage.formats.InputException;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A file that a command writes. It appears whole or not at all, and never replaces an input. */
public final class ResultFile implements Closeable {
  private final Path target;
  private final Path draft;
  private final Writer writer;

  private ResultFile(Path target, Path draft) throws IOException {
    this.target = target;
    this.draft = draft;
    this.writer = Files.newBufferedWriter(draft);
  }

  public static ResultFile create(Path path, List<Path> inputs) {
    try {
      if (Files.isDirectory(path)) {
        throw new InputException(path, "this is a folder; name a file to write");
      }
      boolean exists = Files.exists(path);
      for (Path input : inputs) {
        if (exists && Files.isSameFile(path, input)) {
          throw new InputException(path, "this is one of the inputs; name another file to write");
        }
      }
      if (exists && !Files.isRegularFile(path)) {
        // A pipe or a device cannot be replaced.
        return new ResultFile(path, path);
      }
      Path target = exists ? path.toRealPath() : path;
      return new ResultFile(
          target,
          target.resolveSibling("." + target.getFileName() + "." + ProcessHandle.current().pid()));
    } catch (NoSuchFileException e) {
      throw new InputException(path, "cannot be written: its folder does not exist");
    } catch (AccessDeniedException e) {
      throw new InputException(path, "cannot be written: permission denied");
    } catch (IOException e) {
      throw new InputException(path, "cannot be written: " + e.getMessage());
    }
  }

  public Writer writer() {
    return writer;
  }

  public void keep() throws IOException {
    writer.close();
    if (!draft.equals(target)) {
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      writer.close();
    } finally {
      if (!draft.equals(target)) {
        Files.deleteIfExists(draft);
      }
    }
  }

  /** What a page lists as its inputs. */
  public static List<String> fileNames(List<Path> files) {
    return files.stream().map(file -> String.valueOf(file.getFileName())).toList();
  }
}
