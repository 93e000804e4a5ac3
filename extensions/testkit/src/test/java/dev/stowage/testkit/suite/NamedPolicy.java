package dev.stowage.testkit.suite;

import dev.stowage.spi.PlacementPolicy;

/** Supplies a policy's id and name. */
abstract class NamedPolicy implements PlacementPolicy {
  private final int id;
  private final String name;

  NamedPolicy(int id, String name) {
    this.id = id;
    this.name = name;
  }

  @Override
  public final int id() {
    return id;
  }

  @Override
  public final String name() {
    return name;
  }
}
