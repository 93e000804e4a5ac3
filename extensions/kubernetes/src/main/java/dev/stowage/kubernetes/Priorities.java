package dev.stowage.kubernetes;

import dev.stowage.kubernetes.internal.translate.Absent;
import dev.stowage.kubernetes.internal.translate.BadField;
import dev.stowage.kubernetes.internal.translate.KnownPod;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Priority classes, which may come after the pods that name them. */
final class Priorities {
  private final Map<String, Integer> byClass =
      new HashMap<>(
          Map.of("system-cluster-critical", 2_000_000_000, "system-node-critical", 2_000_001_000));
  private final Set<String> unknown = new TreeSet<>();

  void add(String name, PriorityClass priorityClass) {
    int value = BadField.required("value", priorityClass.getValue());
    byClass.put(name, value);
    if (Absent.isTrue(priorityClass.getGlobalDefault())) {
      byClass.merge("", value, Math::min);
    }
  }

  int of(KnownPod.Priority priority) {
    if (priority.value() != null) {
      return priority.value();
    }
    if (!priority.className().isEmpty() && !byClass.containsKey(priority.className())) {
      unknown.add(priority.className());
    }
    return byClass.getOrDefault(priority.className(), 0);
  }

  /** The classes that were asked for but not given. */
  Set<String> unknown() {
    return unknown;
  }
}
