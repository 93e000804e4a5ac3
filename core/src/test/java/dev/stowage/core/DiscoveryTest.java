package dev.stowage.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.internal.InternalFutures;
import dev.stowage.spi.PlacementPolicy;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a policy and an application as outsiders would, and runs them in a JVM of their own. */
class DiscoveryTest {
  private static final String POLICY =
      """
      package outside;
      import dev.stowage.core.*;
      import dev.stowage.spi.*;
      import java.util.*;
      public final class App implements PlacementPolicy {
        public int id() { return 100; }
        public String name() { return "least-memory"; }
        public long score(RequestView r, MachineView m) { return -m.free().memoryBytes(); }
        public static void main(String[] args) {
          var manager = new ContainerManager(List.of("large,4,900", "small,4,100"));
          System.out.print(manager.assignMachine(1, "a", "", 1, 1) + " " + manager.assignMachine(100, "b", "", 1, 1));
        }
      }
      """;
  private static final String MODULE =
      "module outside { requires dev.stowage.core; provides dev.stowage.spi.PlacementPolicy with outside.App; }";

  @TempDir static Path sources;
  @TempDir static Path classes;

  @BeforeAll
  static void buildTheOutsider() throws IOException {
    Path app = Files.writeString(sources.resolve("App.java"), POLICY);
    Path module = Files.writeString(sources.resolve("module-info.java"), MODULE);
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-p",
                path(true),
                "-d",
                classes.toString(),
                app.toString(),
                module.toString());
    assertThat(status).isZero();
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve(PlacementPolicy.class.getName()), "outside.App\n");
  }

  @Test
  void onTheClassPath() throws Exception {
    assertThat(java("-cp", path(true) + File.pathSeparator + classes, "outside.App"))
        .isEqualTo("large small");
  }

  @Test
  void onTheModulePath() throws Exception {
    assertThat(java("-p", path(true) + File.pathSeparator + classes, "-m", "outside/outside.App"))
        .isEqualTo("large small");
  }

  @Test
  void throughALoaderOfTheCallersChoice() throws IOException {
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      assertThat(Policies.discover(loader).get("100").className()).isEqualTo("outside.App");
    }
    assertThat(Policies.discover().list()).noneMatch(policy -> policy.id() == 100);
  }

  @Test
  void missingBuiltInsComeWithTheCure() throws Exception {
    assertThat(java("-cp", path(false) + File.pathSeparator + classes, "outside.App"))
        .contains(
            "the built-in policies are missing",
            "stowage-policies-builtin",
            "ServicesResourceTransformer");
  }

  private static String path(boolean withBuiltIns) {
    List<Class<?>> members =
        new ArrayList<>(
            List.of(
                Cluster.class,
                PlacementPolicy.class,
                Nullable.class,
                ImmutableList.class,
                InternalFutures.class));
    if (withBuiltIns) {
      members.add(Policies.discover().get("0").newInstance(Map.of(), 0).getClass());
    }
    return members.stream()
        .map(
            member ->
                Path.of(
                        URI.create(
                            member.getProtectionDomain().getCodeSource().getLocation().toString()))
                    .toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static String java(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output;
  }
}
