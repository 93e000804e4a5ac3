package dev.stowage.examples;

import dev.stowage.scheduler.ContainerId;
import dev.stowage.workloads.ContainerRuntime;
import dev.stowage.workloads.Run;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** Runs each task as a shell command. A container runtime would implement the same two methods. */
final class Processes implements ContainerRuntime {
  record Exit(Run run, int status) {}

  /** Filled by the JDK's threads, for the host's loop to report. */
  final BlockingQueue<Exit> exits = new LinkedBlockingQueue<>();

  private final Map<String, String> commands;
  private final Path folder;
  private final Map<ContainerId, Process> running = new ConcurrentHashMap<>();

  Processes(Map<String, String> commands, Path folder) {
    this.commands = commands;
    this.folder = folder;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The queue has the result.
  public void start(Run run) {
    try {
      Process process =
          new ProcessBuilder("sh", "-c", commands.get(run.task()))
              .directory(folder.toFile())
              .redirectOutput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      running.put(run.id(), process);
      process
          .onExit()
          .thenRun(
              () -> {
                if (running.remove(run.id()) != null) {
                  exits.add(new Exit(run, process.exitValue()));
                }
              });
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void stop(Run run) {
    kill(run.id());
  }

  void stopAll() {
    running.keySet().forEach(this::kill);
  }

  private void kill(ContainerId id) {
    Process process = running.remove(id);
    if (process != null) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
