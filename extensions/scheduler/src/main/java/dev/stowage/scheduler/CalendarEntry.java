package dev.stowage.scheduler;

import dev.stowage.spi.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Room that the scheduler keeps free for a time, as it stood at one moment. Only Stowage implements
 * this.
 */
public interface CalendarEntry {
  /** What the room is kept for. Later releases may add kinds. */
  enum Kind {
    /** The job that is next in line, on machines. */
    HOLD,
    /** A job that is next in line under a ceiling. It has no machines yet. */
    CEILING_HOLD,
    /** A job whose deadline has been promised. */
    PROMISE,
    /** A {@link Window}. */
    WINDOW
  }

  /** What it is kept for. */
  Kind kind();

  /** The name of the window, of the gang, or of the work. */
  String name();

  /** The path of its queue. */
  String queue();

  /** When the room is due; empty if it waits for work with no known end. */
  Optional<Instant> start();

  /** When it is given back; empty if that is not known. */
  Optional<Instant> end();

  /** The CPU, memory and GPUs of it all. */
  Resources amounts();

  /** The machines that it is on. */
  List<String> machineIds();
}
