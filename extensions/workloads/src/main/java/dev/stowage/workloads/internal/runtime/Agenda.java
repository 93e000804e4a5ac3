package dev.stowage.workloads.internal.runtime;

import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.Set;

/** The time, what is due when, and which controllers have something to look at. */
public final class Agenda {
  /** Runs an action at the one time that it was last set to. */
  public final class Alarm {
    private final long number = alarmsMade++;
    private final Runnable action;

    private Alarm(Runnable action) {
      this.action = action;
    }

    public void setAt(long time) {
      alarms.set(this, time, number);
    }

    public void setIn(long millis) {
      setAt(now() + millis);
    }

    public void clear() {
      alarms.clear(this);
    }

    public boolean isSet() {
      return alarms.isSet(this);
    }
  }

  private final MonotonicClock clock;
  private final TimerQueue<Alarm> alarms = new TimerQueue<>();
  private Set<Controller> touched = new LinkedHashSet<>();

  private long alarmsMade;

  public Agenda(InstantSource clock) {
    this.clock = new MonotonicClock(clock);
  }

  public void advance() {
    clock.advance();
  }

  public long now() {
    return clock.now();
  }

  public Alarm alarm(Runnable action) {
    return new Alarm(action);
  }

  public void ringDue() {
    alarms.takeDue(now(), alarm -> alarm.action.run());
  }

  void touch(Controller controller) {
    touched.add(controller);
  }

  public Set<Controller> takeTouched() {
    Set<Controller> taken = touched;
    touched = new LinkedHashSet<>();
    return taken;
  }

  public long nextDue() {
    return touched.isEmpty() ? alarms.nextDue() : now();
  }
}
