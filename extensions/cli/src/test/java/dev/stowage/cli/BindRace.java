package dev.stowage.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A benchmark, not a test: pods bound a second by {@code stowage kube}, by kube-scheduler, and by a
 * client that decides nothing. Each run has a new control plane. It is here as it shares the
 * integration tests' one. The manual's page on performance has the command.
 */
final class BindRace {
  private static final int NODES = 5000;
  private static final int PODS = 5000;
  private static final int QPS = 5000;
  private static final int CLIENT_THREADS = 16;
  private static final String SCHEDULER = "stowage";

  private interface Contender {
    AutoCloseable start(ControlPlane plane, Path folder) throws Exception;
  }

  private BindRace() {}

  /** Takes the folder of the programs, the number of rounds, and optionally some contenders. */
  public static void main(String[] args) throws Exception {
    Map<String, Contender> contenders = new LinkedHashMap<>();
    contenders.put("kube-scheduler", BindRace::kubeScheduler);
    contenders.put("stowage", BindRace::stowage);
    contenders.put("ceiling", BindRace::ceiling);
    if (args.length > 2) {
      contenders.keySet().retainAll(List.of(args));
    }
    for (int round = 0; round < Integer.parseInt(args[1]); round++) {
      for (Map.Entry<String, Contender> each : contenders.entrySet()) {
        Path folder = Files.createTempDirectory("bind-race");
        try (ControlPlane plane = new ControlPlane(Path.of(args[0]), folder)) {
          System.out.printf(
              Locale.ROOT, "%-15s %s%n", each.getKey(), race(plane, folder, each.getValue()));
        } finally {
          MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
      }
    }
  }

  private static String race(ControlPlane plane, Path folder, Contender contender)
      throws Exception {
    KubeClient admin = plane.admin();
    inParallel(NODES, i -> admin.addNode("n" + i, "32", "z" + i % 3));
    inParallel(PODS, i -> admin.add(KubeClient.pod("p" + i, SCHEDULER, 100)));
    try (BufferedReader bound =
        new BufferedReader(
            new InputStreamReader(
                admin.watchNames("/api/v1/pods?fieldSelector=spec.nodeName!="), UTF_8))) {
      long launched = System.nanoTime();
      AutoCloseable running = contender.start(plane, folder);
      try (running) {
        awaitPods(bound, 1);
        long first = System.nanoTime();
        awaitPods(bound, PODS - 1);
        long last = System.nanoTime();
        return String.format(
            Locale.ROOT,
            "%4.0f pods/s from the first bind to the last, which came %.1f s and %.1f s after the launch",
            (PODS - 1) * 1e9 / (last - first),
            (first - launched) / 1e9,
            (last - launched) / 1e9);
      }
    }
  }

  private static void awaitPods(BufferedReader events, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      String event = events.readLine();
      checkState(event != null && event.startsWith("{\"type\":\"ADDED\""), "not a bind: %s", event);
    }
  }

  private static AutoCloseable stowage(ControlPlane plane, Path folder) throws Exception {
    plane.admin().call("POST", "/api/v1/namespaces", "{\"metadata\": {\"name\": \"stowage\"}}");
    Process process =
        new ProcessBuilder(
                "./stowage", "kube", "--kubeconfig=" + plane.adminKubeconfig(), "--qps=" + QPS)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("stowage.log").toFile())
            .start();
    return () -> process.destroyForcibly().onExit().join();
  }

  private static AutoCloseable kubeScheduler(ControlPlane plane, Path folder) throws IOException {
    Process process = plane.startKubeScheduler(SCHEDULER, QPS);
    return () -> process.destroyForcibly().onExit().join();
  }

  private static AutoCloseable ceiling(ControlPlane plane, Path folder) {
    IntConsumer bind =
        i ->
            plane
                .admin()
                .call(
                    "POST",
                    "/api/v1/namespaces/default/pods/p" + i + "/binding",
                    "{\"metadata\": {\"name\": \"p%s\"}, \"target\": {\"name\": \"n%s\"}}"
                        .formatted(i, i % NODES));
    return CompletableFuture.runAsync(() -> inParallel(PODS, bind))::join;
  }

  private static void inParallel(int count, IntConsumer action) {
    ExecutorService threads = Executors.newFixedThreadPool(CLIENT_THREADS);
    try {
      IntStream.range(0, count)
          .mapToObj(i -> CompletableFuture.runAsync(() -> action.accept(i), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
    }
  }
}
