package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The packaged {@code stowage kube}, in a process of its own. */
final class KubeProcess implements AutoCloseable {
  final Process process;
  private final Path log;

  KubeProcess(Path root, Path kubeconfig, Object... options) throws IOException {
    log = Files.createTempFile(kubeconfig.getParent(), "stowage", ".log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // As in the Dockerfile, under the Deployment's memory limit.
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:MetaspaceSize=128m",
                "-Xms700m",
                "-Xmx700m",
                "-jar",
                root.resolve("extensions/cli/target/stowage.jar").toString(),
                "kube",
                "--kubeconfig=" + kubeconfig));
    Stream.of(options).map(Object::toString).forEach(command::add);
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long binds() {
    return log().lines().filter(line -> line.contains(": bound to ")).count();
  }

  void signal(String name) throws IOException, InterruptedException {
    checkState(
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor()
            == 0);
  }

  int status() throws InterruptedException {
    checkState(process.waitFor(1, TimeUnit.MINUTES), "it still runs: %s", log());
    return process.exitValue();
  }

  /** With SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
