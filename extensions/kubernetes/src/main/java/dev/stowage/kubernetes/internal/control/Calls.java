package dev.stowage.kubernetes.internal.control;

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

  /** Sets the pod's condition, unless the pod has changed since this version. */
  void markWaiting(SeenPod pod, Why why, Consumer<Reply> then);

  /** Tells users of something, at best effort. */
  void note(SeenPod pod, Note note, String message);
}
