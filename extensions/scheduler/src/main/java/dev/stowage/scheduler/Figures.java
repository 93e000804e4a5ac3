package dev.stowage.scheduler;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How a scheduler was doing at one moment. Totals run from when it was built. */
public interface Figures {
  /** Every queue, parents before their children, starting with the root. */
  List<QueueFigures> queues();

  /** One queue, by path or by a leaf's name. */
  Optional<QueueFigures> queue(String name);

  /** How many decisions were made. One is a start, a refusal, a hold or a search for victims. */
  long decisions();

  /** The time of a decision at a percentile from 0 to 100, within 1%; zero without a ticker. */
  Duration decisionTime(double percentile);

  /** How many containers wait for each {@linkplain WorkStatus.Wait#code reason}. */
  Map<String, Integer> waitingByReason();

  /** The longest that any work has now been waiting. */
  Duration oldestWait();

  /** The share of the ticker's time spent inside {@link Scheduler#schedule}, from 0 to 1. */
  double busyShare();
}
