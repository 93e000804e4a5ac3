package dev.stowage.core;

import dev.stowage.spi.ScoreScope;
import org.jspecify.annotations.Nullable;

/**
 * Everything of a request but its name, as a value that can be a map's key. Requests of one shape
 * fit on the same machines, though a policy whose scope is {@link ScoreScope#ANYTHING} may tell
 * them apart by name.
 */
public final class RequestShape {
  private final Request example;

  RequestShape(Request example) {
    this.example = example;
  }

  /** A request of this shape. Cheap, as the two share their memory. */
  public Request named(String name) {
    return example.named(name);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RequestShape that && example.hasShapeOf(that.example);
  }

  @Override
  public int hashCode() {
    return example.shapeHash();
  }

  @Override
  public String toString() {
    return example.resources() + (example.isPlain() ? "" : ", with more details");
  }
}
