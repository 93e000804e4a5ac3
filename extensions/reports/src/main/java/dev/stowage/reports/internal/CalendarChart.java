package dev.stowage.reports.internal;

import static java.util.Objects.requireNonNullElseGet;

import dev.stowage.reports.internal.shared.Words;
import dev.stowage.scheduler.CalendarEntry;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** The bookings of one run, as far as its chart needs them. Times are in seconds from time zero. */
public final class CalendarChart {
  private static final int MOST_ROWS = 14;

  /** One stay of a booking in the calendar. */
  private static final class Span {
    final CalendarEntry.Kind kind;
    final String name;
    final double made;
    double due;
    double end;

    Span(CalendarEntry entry, double made) {
      this.kind = entry.kind();
      this.name = entry.name();
      this.made = made;
    }

    /** Windows first, then promises, then holds; and of each kind the longest. */
    static final Comparator<Span> LEAST_WORTH_SHOWING =
        Comparator.<Span>comparingInt(
                span -> Math.max(span.kind.compareTo(CalendarEntry.Kind.CEILING_HOLD), 0))
            .thenComparingDouble(span -> span.end - span.made);
  }

  private Map<List<Object>, Span> open = new LinkedHashMap<>();
  private final PriorityQueue<Span> closed = new PriorityQueue<>(Span.LEAST_WORTH_SHOWING);
  private int count;

  public void follow(Duration time, List<CalendarEntry> calendar) {
    double now = time.toMillis() / 1000.0;
    Map<List<Object>, Span> still = new LinkedHashMap<>();
    for (CalendarEntry entry : calendar) {
      List<Object> key = List.of(entry.kind(), entry.name());
      Span span = requireNonNullElseGet(open.remove(key), () -> new Span(entry, now));
      span.due = entry.start().map(start -> start.toEpochMilli() / 1000.0).orElse(Double.MAX_VALUE);
      span.end = now;
      still.put(key, span);
    }
    open.values()
        .forEach(
            span -> {
              span.end = now;
              close(span);
            });
    open = still;
  }

  private void close(Span span) {
    count++;
    closed.add(span);
    if (closed.size() > MOST_ROWS) {
      closed.remove();
    }
  }

  boolean isEmpty() {
    return count == 0 && open.isEmpty();
  }

  /**
   * @param origin the time from which the page counts
   */
  Page.Chart chart(String policy, double origin) {
    open.values().forEach(this::close);
    open.clear();
    List<Span> shown =
        closed.stream()
            .sorted(
                Comparator.<Span>comparingDouble(span -> span.made)
                    .thenComparing(span -> span.name))
            .toList();
    List<Double> made = shown.stream().map(span -> Math.max(0, span.made - origin)).toList();
    List<Double> due =
        shown.stream()
            .map(span -> Math.max(0, Math.max(span.made, Math.min(span.due, span.end)) - origin))
            .toList();
    return new Page.Chart(
        "spans",
        policy + (count > shown.size() ? ": " + shown.size() + " of " + count : ""),
        "time",
        "",
        shown.stream()
            .map(span -> Words.constant(span.kind).replace('_', ' ') + " " + span.name)
            .toList(),
        List.of(
            new Page.Series("booked ahead", -1, made, due),
            new Page.Series(
                "due, or open",
                0,
                due,
                shown.stream().map(span -> Math.max(0, span.end - origin)).toList())));
  }
}
