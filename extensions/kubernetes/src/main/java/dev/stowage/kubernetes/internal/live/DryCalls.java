package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.control.Calls;
import dev.stowage.kubernetes.internal.control.Reply;
import dev.stowage.kubernetes.internal.control.SeenPod;
import dev.stowage.kubernetes.internal.control.Why;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Logs what a controller would do, and lets it believe that all went well. */
final class DryCalls implements Calls {
  private final Executor loop;
  private final Consumer<String> log;

  DryCalls(Executor loop, Consumer<String> log) {
    this.loop = loop;
    this.log = log;
  }

  private void agree(Consumer<Reply> then) {
    loop.execute(() -> then.accept(Reply.DONE));
  }

  @Override
  public void bind(SeenPod pod, String node, Consumer<Reply> then) {
    agree(then);
  }

  @Override
  public void findNode(SeenPod pod, Consumer<Reply> then) {
    agree(then);
  }

  @Override
  public void tryEviction(SeenPod pod, Consumer<Reply> then) {
    agree(then);
  }

  @Override
  public void evict(SeenPod pod, Consumer<Reply> then) {
    agree(then);
  }

  @Override
  public Duration settleTime() {
    return Duration.ZERO;
  }

  @Override
  public void askForVolume(ClaimPlan.Step step, String node, Consumer<Reply> then) {
    log.accept(
        "claim "
            + step.claim()
            + ": would "
            + (step.volume().isEmpty()
                ? "have a volume made for " + node
                : "be bound to " + step.volume()));
    agree(then);
  }

  @Override
  public void markWaiting(SeenPod pod, Why why, String nominated, Consumer<Reply> then) {
    agree(then);
  }

  @Override
  public void note(SeenPod pod, Note note, String message) {
    log.accept(
        pod.name() + (note == Note.FAILED_SCHEDULING ? ": would wait: " : ": would be ") + message);
  }
}
