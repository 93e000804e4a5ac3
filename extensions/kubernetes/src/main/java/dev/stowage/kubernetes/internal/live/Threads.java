package dev.stowage.kubernetes.internal.live;

import java.util.function.Consumer;

/** Starts daemon threads, and passes on what any of them throws. */
final class Threads {
  interface Task {
    void run() throws InterruptedException;
  }

  private final Consumer<Throwable> onFailure;

  Threads(Consumer<Throwable> onFailure) {
    this.onFailure = onFailure;
  }

  Thread start(String name, Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (InterruptedException toldToStop) {
                Thread.currentThread().interrupt();
              }
            },
            "stowage-" + name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((failed, cause) -> onFailure.accept(cause));
    thread.start();
    return thread;
  }
}
