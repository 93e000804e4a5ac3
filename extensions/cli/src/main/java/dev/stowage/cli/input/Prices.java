package dev.stowage.cli.input;

import dev.stowage.cli.output.Streams;
import dev.stowage.core.Machine;
import dev.stowage.reports.internal.shared.Words;
import java.nio.file.Path;
import java.util.List;

/** The check on a file's prices, for the commands that report cost. */
public final class Prices {
  private Prices() {}

  public static void warnIfSomeLackOne(Path file, List<Machine> machines, Streams streams) {
    List<Machine> unpriced =
        machines.stream().filter(each -> each.pricePerHour().isEmpty()).toList();
    if (!unpriced.isEmpty() && unpriced.size() < machines.size()) {
      streams.warn(
          "%s: there is no price for %s, such as %s, so the cost of this file's machines may be left out; write 0 for one that is free"
              .formatted(file, Words.count(unpriced.size(), "machine"), unpriced.get(0).id()));
    }
  }
}
