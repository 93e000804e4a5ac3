package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import java.util.List;

/** What the permissions let a scheduler watch, beyond nodes, pods and namespaces. */
record Sight(boolean storage, List<PodGroupApi> podGroups) {}
