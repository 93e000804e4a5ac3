package dev.stowage.scheduler.internal.records;

import dev.stowage.core.Machine;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Note;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Window;
import dev.stowage.spi.Taint;
import java.util.List;

/** The records of a scheduler, but for each task's {@link WorkRecord}. */
public final class SchedulerRecords {
  private SchedulerRecords() {}

  /** The queues under the root. */
  public record Queues(List<QueueSpec> queues) implements StateRecord {
    @Override
    public String name() {
      return "";
    }
  }

  /**
   * What carries over from one round to the next.
   *
   * @param passes how many jobs have passed the hold since it was planned
   * @param overdue a task of the job whose turn it was, or empty
   */
  public record NextInLine(int passes, String overdue) implements StateRecord {
    @Override
    public String name() {
      return "";
    }
  }

  /**
   * The options of the latest leader that bear on how work is listed. Only a reader of the store
   * uses them.
   */
  public record Settings(double mastersShare, boolean spotMachines, long endedTime)
      implements StateRecord {
    @Override
    public String name() {
      return "";
    }
  }

  /** An application, with the path of its queue. */
  public record Registration(Application application, String queue) implements StateRecord {
    @Override
    public String name() {
      return application.id();
    }
  }

  /**
   * A machine that sends heartbeats, as it last described itself.
   *
   * @param seen as the cluster then had it
   * @param setByHost the keys of the parts of that which the host had set
   */
  public record WatchedMachine(
      Machine described, Machine seen, List<String> setByHost, boolean tellsEpochs)
      implements StateRecord {
    /** Closes it from a restart until it reports. */
    public static final Taint UNREPORTED =
        new Taint("stowage.dev/unreported", "", Taint.Effect.CLOSED);

    @Override
    public String name() {
      return described.id();
    }
  }

  /** A window, with the path of its queue and the machine of each of its containers. */
  public record BookedWindow(Window window, String queue, List<String> machines)
      implements StateRecord {
    @Override
    public String name() {
      return window.name();
    }
  }

  /** What a controller keeps. */
  public record KeptNote(Note note) implements StateRecord {
    @Override
    public String name() {
      return note.key();
    }
  }
}
