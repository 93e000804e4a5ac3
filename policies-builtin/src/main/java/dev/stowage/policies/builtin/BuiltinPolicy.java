package dev.stowage.policies.builtin;

import dev.stowage.spi.PlacementPolicy;
import dev.stowage.spi.RequestField;
import dev.stowage.spi.ScorePart;
import dev.stowage.spi.ScoreScope;
import dev.stowage.spi.Scorer;
import dev.stowage.spi.Settings;
import java.util.List;
import java.util.stream.Stream;

/** What every built-in declares about itself. */
abstract class BuiltinPolicy implements PlacementPolicy {
  private final int id;
  private final String name;
  private final String description;
  private final ScoreScope scope;

  BuiltinPolicy(int id, String name, String description, ScoreScope scope) {
    this.id = id;
    this.name = name;
    this.description = description;
    this.scope = scope;
  }

  /** A part of weight 1 that reads nothing of a request but its size. */
  static ScorePart bySize(String name, Scorer scorer) {
    return ScorePart.of(name, 1, scorer).dependsOn(RequestField.RESOURCES);
  }

  /** The resources that the setting {@code resource} names, as in {@code cpu|disk}. */
  static List<String> resources(Settings settings, String fallback) {
    return Stream.of(settings.getString("resource", fallback).split("[|,]", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  @Override
  public final int id() {
    return id;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String description() {
    return description;
  }

  @Override
  public final ScoreScope scope() {
    return scope;
  }
}
