package dev.stowage.examples;

import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.workloads.BatchJob;
import dev.stowage.workloads.Workloads;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs a graph of commands on this computer, as many at once as their needs allow. Its arguments
 * are a file such as {@code examples/data/tasks.txt}, the CPUs and the MB to use.
 */
public final class JobRunner {
  private JobRunner() {}

  public static void main(String[] arguments) throws InterruptedException {
    try {
      if (arguments.length != 3) {
        throw new IllegalArgumentException("give a file of tasks, the CPUs and the MB to use");
      }
      System.exit(
          run(Path.of(arguments[0]), amounts(arguments[1], arguments[2]), Path.of(".")) ? 0 : 1);
    } catch (IOException | IllegalArgumentException e) {
      System.err.println(
          e instanceof IOException
              ? "cannot read " + arguments[0] + " as UTF-8 text"
              : e.getMessage());
      System.exit(2);
    }
  }

  /** Says whether every task succeeded. */
  static boolean run(Path file, Resources capacity, Path folder)
      throws IOException, InterruptedException {
    Map<String, String> commands = new HashMap<>();
    BatchJob job = read(file, capacity, commands);
    Processes processes = new Processes(commands, folder);
    Runtime.getRuntime().addShutdownHook(new Thread(processes::stopAll));

    Cluster cluster = Cluster.of(List.of(Machine.of("here", capacity)));
    Scheduler scheduler = Scheduler.builder(cluster, InstantSource.system()).build();
    Workloads workloads =
        Workloads.builder(scheduler, processes).listener(System.out::println).build();
    workloads.apply(job);
    workloads.reconcile();
    while (!workloads.status(job.name()).orElseThrow().settled()) {
      long wait =
          workloads
              .nextWake()
              .map(wake -> Duration.between(Instant.now(), wake).toMillis())
              .orElse(Long.MAX_VALUE);
      Processes.Exit exit = processes.exits.poll(wait, TimeUnit.MILLISECONDS);
      if (exit != null) {
        workloads.exited(exit.run().id(), exit.status() == 0);
      }
      workloads.reconcile();
    }
    return workloads.status(job.name()).orElseThrow().failed() == 0;
  }

  private static BatchJob read(Path file, Resources capacity, Map<String, String> commands)
      throws IOException {
    BatchJob.Builder job = BatchJob.builder("job");
    List<String> lines =
        Files.readString(file).replace("\uFEFF", "").lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).isEmpty() || lines.get(i).startsWith("#")) {
        continue;
      }
      try {
        String[] fields = lines.get(i).split("\\s+", 5);
        if (fields.length < 5) {
          throw new IllegalArgumentException(
              "expected a name, CPUs, MB, a|b or - for what it is after, and a command");
        }
        Resources needs = amounts(fields[1], fields[2]);
        if (capacity.minus(needs).anyNegative()) {
          throw new IllegalArgumentException(
              fields[0] + " needs " + needs + ", and there is only " + capacity);
        }
        job.task(
            Work.of(Request.of(fields[0], needs)),
            fields[3].equals("-") ? List.of() : List.of(fields[3].split("\\|")));
        commands.put(fields[0], fields[4]);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(file + ", line " + (i + 1) + ": " + e.getMessage(), e);
      }
    }
    return job.build();
  }

  private static Resources amounts(String cpus, String megabytes) {
    try {
      return Resources.ofUnits(0, Long.parseLong(megabytes))
          .with(Resources.CPU, new BigDecimal(cpus).movePointRight(3).longValueExact());
    } catch (NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(
          cpus + " and " + megabytes + " are not numbers of CPUs and MB", e);
    }
  }
}
