package dev.stowage.spi;

import java.util.List;
import java.util.Map;

/**
 * What the user set for a policy. Reading a key is what makes it known, so read every key in {@link
 * PlacementPolicy#configure}, whatever the other values are. A value of the wrong type throws
 * {@link IllegalArgumentException}.
 */
public interface Settings {
  /** The cluster's seed, the only source of randomness that a policy may use. */
  long seed();

  /** Requests like those that will come, in no meaningful order; empty if the host gave none. */
  List<? extends RequestView> mix();

  /** How many GPU devices of each model the cluster started with. */
  Map<String, Long> gpusByModel();

  /** The text set for a key, or the fallback. */
  String getString(String key, String fallback);

  /** The whole number set for a key, or the fallback. */
  long getLong(String key, long fallback);

  /** The finite number set for a key, or the fallback. */
  double getDouble(String key, double fallback);

  /** The {@code true} or {@code false} set for a key, or the fallback. */
  boolean getBoolean(String key, boolean fallback);
}
