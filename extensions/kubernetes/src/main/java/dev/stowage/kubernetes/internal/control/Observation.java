package dev.stowage.kubernetes.internal.control;

import dev.stowage.core.Machine;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a watch has seen. A later one of the same object replaces an earlier. */
public sealed interface Observation {
  record OfNode(String name, @Nullable Machine machine) implements Observation {}

  /** The pod is null once it needs no room: gone, finished, or deleted before it was bound. */
  record OfPod(String name, @Nullable SeenPod pod) implements Observation {}

  record OfNamespace(String name, @Nullable Map<String, String> labels) implements Observation {}
}
