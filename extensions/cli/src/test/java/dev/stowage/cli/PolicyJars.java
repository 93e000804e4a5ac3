package dev.stowage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowage.spi.PlacementPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** Compiles and packs policies, as their authors would. */
final class PolicyJars {
  private PolicyJars() {}

  static Path classes(Path folder, String name, int id, String body) throws IOException {
    Path classes = Files.createDirectories(folder.resolve(name));
    String source =
        """
        import dev.stowage.spi.*;
        public class %s implements PlacementPolicy {
          public int id() { return %s; }
          public String name() { return "%s"; }
          public long score(RequestView request, MachineView machine) { %s }
        }
        """
            .formatted(name, id, name, body);
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        Files.writeString(classes.resolve(name + ".java"), source));
    return classes;
  }

  static Path registered(Path classes) throws IOException {
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF/services"))
            .resolve(PlacementPolicy.class.getName()),
        classes.getFileName() + "\n");
    return classes;
  }

  static Path jar(Path classes) {
    Path jar = classes.resolveSibling(classes.getFileName() + ".jar");
    tool("jar", "cf", jar, "-C", classes, ".");
    return jar;
  }

  static Path policy(Path folder, String name, int id, String body) throws IOException {
    return jar(registered(classes(folder, name, id, body)));
  }

  static void tool(String name, Object... args) {
    assertThat(
            ToolProvider.findFirst(name)
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    Arrays.stream(args).map(Object::toString).toArray(String[]::new)))
        .isZero();
  }
}
