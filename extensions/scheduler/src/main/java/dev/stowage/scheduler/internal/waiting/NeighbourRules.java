package dev.stowage.scheduler.internal.waiting;

import dev.stowage.core.Request;
import dev.stowage.spi.Affinity;
import dev.stowage.spi.Selector;
import dev.stowage.spi.Spread;
import java.util.stream.Stream;

/** The required affinities and spreads, by which other containers decide where a request may go. */
public final class NeighbourRules {
  private NeighbourRules() {}

  public static boolean any(Request request) {
    return !request.isPlain() && selectors(request).findAny().isPresent();
  }

  /** Whether one request's rules count another. */
  static boolean count(Request one, Request other) {
    return selectors(one).anyMatch(containers -> containers.matches(other.labels()));
  }

  static boolean keepOthersAway(Request request) {
    return !request.isPlain()
        && request.affinities().stream().anyMatch(each -> each.required() && each.apart());
  }

  private static Stream<Selector> selectors(Request request) {
    return Stream.concat(
        request.affinities().stream().filter(Affinity::required).map(Affinity::containers),
        request.spreads().stream().filter(Spread::required).map(Spread::containers));
  }
}
