package dev.stowage.kubernetes.internal.control;

import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * What the controller asks of the API server. Each call returns at once, and is answered later on
 * the controller's thread. None touches another pod of the same name.
 */
public interface Calls {
  /** The reasons of Events. */
  enum Note {
    SCHEDULED,
    FAILED_SCHEDULING,
    PREEMPTED,
    EVICTION_REFUSED
  }

  void bind(SeenPod pod, String node, Consumer<Reply> then);

  /** Answers with the pod's node, or an empty one. */
  void findNode(SeenPod pod, Consumer<Reply> then);

  /** Asks whether an eviction would be allowed. */
  void tryEviction(SeenPod pod, Consumer<Reply> then);

  void evict(SeenPod pod, Consumer<Reply> then);

  /** Keeps a free volume for a claim, or has one made for a node, unless the object has changed. */
  void askForVolume(ClaimPlan.Step step, String node, Consumer<Reply> then);

  /**
   * Sets the pod's condition and its nominated node, unless the pod has changed since this version.
   */
  void markWaiting(SeenPod pod, Why why, String nominated, Consumer<Reply> then);

  /** How long a call that has just been answered with no clear outcome can still take effect. */
  Duration settleTime();

  /** Tells users of something, at best effort. */
  void note(SeenPod pod, Note note, String message);
}
