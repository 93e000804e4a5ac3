package dev.stowage.offers;

import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.List;

/** Comparisons of resources. */
final class Amounts {
  private Amounts() {}

  static boolean fit(Resources asked, Resources room) {
    return !room.minus(asked).anyNegative();
  }

  static Resources atLeastZero(Resources amounts) {
    Resources result = amounts;
    for (String name : amounts.anyNegative() ? amounts.names() : List.<String>of()) {
      result = result.with(name, Math.max(0, amounts.get(name)));
    }
    return result;
  }

  static Resources sum(List<Work> work) {
    return work.stream()
        .map(each -> each.request().resources())
        .reduce(Resources.NONE, Resources::saturatedPlus);
  }

  static double dominantShare(Resources part, Resources whole) {
    return whole.names().stream()
        .mapToDouble(name -> (double) part.get(name) / whole.get(name))
        .max()
        .orElse(0);
  }
}
