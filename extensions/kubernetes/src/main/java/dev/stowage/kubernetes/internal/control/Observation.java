package dev.stowage.kubernetes.internal.control;

import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.kubernetes.internal.gangs.Succeeded;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.volumes.StorageObject;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a watch has seen. A later one of the same object replaces an earlier. */
public sealed interface Observation {
  record OfNode(String name, @Nullable Machine machine) implements Observation {}

  /**
   * A pod.
   *
   * @param pod null once it needs no room: gone, finished, or deleted before it was bound
   * @param succeeded null unless it has finished and still counts towards a gang
   */
  record OfPod(String name, @Nullable SeenPod pod, @Nullable Succeeded succeeded)
      implements Observation {}

  record OfStorage(Identity id, @Nullable StorageObject object) implements Observation {}

  /** With a cause, which ends a sentence about a volume, the storage objects cannot be seen. */
  record OfStorageSight(@Nullable String unseen) implements Observation {}

  record OfPodGroup(PodGroupApi api, String gang, @Nullable Integer size) implements Observation {}

  /** Whether the API server has a kind of PodGroup, all of which have then been told. */
  record OfPodGroupApi(PodGroupApi api, boolean served) implements Observation {}

  record OfNamespace(String name, @Nullable Map<String, String> labels) implements Observation {}
}
