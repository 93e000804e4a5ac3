package dev.stowage.cli.kube;

import static java.time.Duration.ofSeconds;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.stowage.cli.output.ExitStatus;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** While it is open, SIGTERM and Ctrl-C ask a command to stop, and a clean stop has status 0. */
final class StopSignal implements AutoCloseable {
  private static final Duration PATIENCE = ofSeconds(25);

  private final CountDownLatch ended = new CountDownLatch(1);
  private final Thread hook;
  private volatile boolean clean;

  StopSignal(Runnable stop) {
    hook =
        new Thread(
            () -> {
              stop.run();
              if (Uninterruptibles.awaitUninterruptibly(ended, PATIENCE) && clean) {
                // The only way to replace the signal's own status.
                Runtime.getRuntime().halt(ExitStatus.DONE);
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
  }

  void endedCleanly() {
    clean = true;
  }

  @Override
  public void close() {
    ended.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyRunning) {
      // The hook ends the process.
    }
  }
}
