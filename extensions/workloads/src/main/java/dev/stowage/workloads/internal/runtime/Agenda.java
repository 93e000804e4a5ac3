package dev.stowage.workloads.internal;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The time, what is due when, and which controllers have something to look at. */
final class Agenda {
  static final long NEVER = Long.MAX_VALUE;

  /** Runs an action at the one time that it was last set to. */
  final class Alarm {
    private final long number = alarmsMade++;
    private final Runnable action;
    private long due = NEVER;

    private Alarm(Runnable action) {
      this.action = action;
    }

    void setAt(long time) {
      clear();
      due = time;
      alarms.add(this);
    }

    void setIn(long millis) {
      setAt(now + millis);
    }

    void clear() {
      if (isSet()) {
        alarms.remove(this);
        due = NEVER;
      }
    }

    boolean isSet() {
      return due != NEVER;
    }
  }

  private final InstantSource clock;
  private final NavigableSet<Alarm> alarms =
      new TreeSet<>(
          Comparator.<Alarm>comparingLong(alarm -> alarm.due)
              .thenComparingLong(alarm -> alarm.number));
  private Set<Controller> touched = new LinkedHashSet<>();
  private long now;
  private long alarmsMade;

  Agenda(InstantSource clock) {
    this.clock = clock;
    this.now = clock.millis();
  }

  void advance() {
    now = Math.max(now, clock.millis());
  }

  long now() {
    return now;
  }

  Alarm alarm(Runnable action) {
    return new Alarm(action);
  }

  void ringDue() {
    while (!alarms.isEmpty() && alarms.first().due <= now) {
      Alarm alarm = alarms.first();
      alarm.clear();
      alarm.action.run();
    }
  }

  void touch(Controller controller) {
    touched.add(controller);
  }

  Set<Controller> takeTouched() {
    Set<Controller> taken = touched;
    touched = new LinkedHashSet<>();
    return taken;
  }

  long nextDue() {
    return !touched.isEmpty() ? now : alarms.isEmpty() ? NEVER : alarms.first().due;
  }
}
