package dev.stowage.core.internal.policy;

import dev.stowage.core.Request;
import java.util.List;
import java.util.Map;

/** What every policy of a cluster is told besides its own settings. */
public record Outlook(long seed, List<Request> mix, Map<String, Long> gpusByModel) {
  static Outlook ofSeed(long seed) {
    return new Outlook(seed, List.of(), Map.of());
  }
}
