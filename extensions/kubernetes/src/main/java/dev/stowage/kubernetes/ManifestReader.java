package dev.stowage.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.live.ClusterDump;
import dev.stowage.kubernetes.internal.translate.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads YAML or JSON: single objects, several documents, and the lists that {@code kubectl get}
 * prints. Objects are translated one at a time, so memory follows the cluster and not the text.
 *
 * <p>Not thread-safe. After a {@link ManifestException} it may hold part of a file; discard it.
 */
public final class ManifestReader {
  private static final Pattern MANIFEST_NAME =
      Pattern.compile("[^.].*\\.(ya?ml|json)(\\.gz)?", Pattern.CASE_INSENSITIVE);

  private final Inventory inventory = new Inventory();
  private final Consumer<String> warnings;

  /** Takes what is told of anything that was passed over, assumed or is not modelled. */
  public ManifestReader(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  /**
   * Reads a file, or the {@code .yaml}, {@code .yml} and {@code .json} files in and under a folder.
   * Any of them may be gzipped.
   */
  public ManifestReader read(Path path) {
    try {
      if (!Files.isDirectory(path)) {
        try (InputStream in = Files.newInputStream(path)) {
          return read(path.toString(), in);
        }
      }
      List<Path> files = manifestsUnder(path);
      if (files.isEmpty()) {
        throw new ManifestException(path.toString(), "the folder has no .yaml, .yml or .json file");
      }
      files.forEach(this::read);
      return this;
    } catch (NoSuchFileException e) {
      throw new ManifestException(path.toString(), "no such file or folder");
    } catch (AccessDeniedException e) {
      throw new ManifestException(path.toString(), "permission denied");
    } catch (IOException | UncheckedIOException e) {
      throw new ManifestException(path.toString(), "cannot be read: " + e.getMessage());
    }
  }

  /** Reads a stream, which is left open. Messages call it by the name. */
  public ManifestReader read(String name, InputStream in) {
    Documents.read(name, in, inventory::add);
    return this;
  }

  /**
   * Reads a live cluster, as if from a dump, and writes nothing. A kind that the user may not list
   * becomes a {@linkplain Manifests#caveats caveat}. The context's namespace becomes the usual one,
   * unless {@linkplain #namespace another} was given.
   *
   * @param kubeconfigs merged as kubectl merges them
   * @param context null for the current one
   * @throws KubeException if a kubeconfig is wrong or the API server is out of reach
   */
  public ManifestReader readCluster(List<Path> kubeconfigs, @Nullable String context)
      throws InterruptedException {
    ClusterDump dump = new ClusterDump(kubeconfigs, context);
    inventory.namespace = requireNonNullElse(inventory.namespace, dump.namespace());
    inventory.gaps.addAll(dump.read(inventory.namespace(), inventory::addFromCluster));
    return this;
  }

  /**
   * The namespace of the objects that are read from now on and give none; {@code default} unless
   * set.
   */
  public ManifestReader namespace(String name) {
    inventory.namespace = Identity.checkNamespace(name);
    return this;
  }

  /**
   * Adds machines beside the nodes. Each gets its id as {@code kubernetes.io/hostname} if it has
   * none.
   */
  public ManifestReader addMachines(Collection<Machine> machines) {
    machines.forEach(inventory::addMachine);
    return this;
  }

  /**
   * Has the bound pods that are read from now on keep the constraints that only matter to a pod
   * that is to be placed. It takes more time and memory.
   */
  public ManifestReader forMoving() {
    inventory.forMoving = true;
    return this;
  }

  /** Expands the workloads, and gives all that has been read. */
  public Manifests finish() {
    return new Assembly(inventory, warnings).finish();
  }

  private static boolean isAlsoUnpacked(Path file, String name) {
    return name.endsWith(".gz")
        && Files.exists(file.resolveSibling(name.replaceFirst("\\.gz$", "")));
  }

  private static List<Path> manifestsUnder(Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.sorted().toList()) {
        String name = entry.getFileName().toString();
        if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          files.addAll(name.startsWith(".") ? List.of() : manifestsUnder(entry));
        } else if (MANIFEST_NAME.matcher(name).matches() && !isAlsoUnpacked(entry, name)) {
          files.add(entry);
        }
      }
    }
    return files;
  }
}
