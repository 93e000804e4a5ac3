package dev.stowage.core;

import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.ScoreScope;
import java.util.Map;

/** A policy that can be chosen. */
public interface PolicyInfo {
  /** See {@link PlacementPolicy#id}. */
  int id();

  /** See {@link PlacementPolicy#name}. */
  String name();

  /** See {@link PlacementPolicy#description}. */
  String description();

  /** See {@link PlacementPolicy#scope}. */
  ScoreScope scope();

  /** The name of its class. */
  String className();

  /** The settings that it reads, each with its default. */
  Map<String, String> settings();

  /** A fresh instance, which has yet to be {@linkplain PlacementPolicy#configure configured}. */
  PlacementPolicy newInstance();

  /**
   * A fresh instance, configured.
   *
   * @throws IllegalArgumentException for a key that it does not read, or a bad value
   */
  PlacementPolicy newInstance(Map<String, String> settings, long seed);
}
