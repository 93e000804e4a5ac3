package dev.stowage.cli.input;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --effort}: how long the planner searches. */
public final class EffortOption {
  @Option(
      names = "--effort",
      paramLabel = "N",
      description =
          "How long to search, as a multiple of the usual; 0 gives the first answer. Default: 1.")
  private @Nullable Double effort;

  public boolean isGiven() {
    return effort != null;
  }

  public double get() {
    double multiple = requireNonNullElse(effort, 1.0);
    checkArgument(multiple >= 0 && multiple <= 1e6, "--effort must be from 0 to 1000000");
    return multiple;
  }
}
