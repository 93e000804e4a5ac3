package dev.stowage.testkit.internal.check;

import dev.stowage.spi.ClusterView;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.RequestView;
import dev.stowage.spi.ScoreSheet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A score sheet that keeps what is added to it. */
final class Sheet implements ScoreSheet {
  private final RequestView request;
  private final List<MachineView> machines;
  private final ClusterView cluster;
  private final @Nullable ScoreSheet engines;

  final long[] totals;
  final Map<String, long[]> parts = new LinkedHashMap<>();

  /**
   * @param engines the sheet to pass each part on to, which checks it; null for one that does not
   *     count
   */
  Sheet(
      RequestView request,
      List<MachineView> machines,
      ClusterView cluster,
      @Nullable ScoreSheet engines) {
    this.request = request;
    this.machines = machines;
    this.cluster = cluster;
    this.engines = engines;
    totals = new long[machines.size()];
  }

  @Override
  public RequestView request() {
    return request;
  }

  @Override
  public List<MachineView> machines() {
    return machines;
  }

  @Override
  public ClusterView cluster() {
    return cluster;
  }

  @Override
  public void add(String part, long weight, long[] scores) {
    if (engines != null) {
      engines.add(part, weight, scores);
    }
    long[] ofPart = parts.computeIfAbsent(part, unused -> new long[totals.length]);
    for (int i = 0; i < totals.length; i++) {
      totals[i] += weight * scores[i];
      ofPart[i] += scores[i];
    }
  }
}
