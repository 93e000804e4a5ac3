package dev.stowage.formats.internal.batch;

import static java.util.Objects.requireNonNullElse;

import dev.stowage.formats.InputException;
import dev.stowage.scheduler.internal.shared.Durations;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.Resources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a batch system's log into timed work for some machines. */
public final class BatchLog {
  /** The most that a job is split into, which bounds what one absurd row can cost. */
  private static final int MOST_MEMBERS = 100_000;

  private final Path file;
  private final List<LoggedJob> jobs = new ArrayList<>();
  private final Map<String, Integer> timesSeen = new HashMap<>();
  private int neverRan;
  private long firstNeverRan;

  private BatchLog(Path file) {
    this.file = file;
  }

  /**
   * Empty if the text is no log of a kind that is known.
   *
   * @param machines how many there can be of each capacity
   */
  public static Optional<List<TimedWork>> read(
      Path file, String text, Map<Resources, Long> machines, Consumer<String> warnings) {
    BatchLog log = new BatchLog(file);
    if (SwfLog.is(file, text)) {
      SwfLog.read(file, text, log);
    } else if (SacctLog.is(text)) {
      SacctLog.read(file, text, log);
    } else if (AlignedSacct.is(text)) {
      SacctLog.read(file, AlignedSacct.withBars(file, text), log);
    } else {
      return Optional.empty();
    }
    if (log.neverRan > 0) {
      warnings.accept(
          "%s: left out %s that never ran or had no run time; the first is on line %s"
              .formatted(
                  file, log.neverRan == 1 ? "1 job" : log.neverRan + " jobs", log.firstNeverRan));
    }
    Map<LoggedJob.Size, Integer> members = new HashMap<>();
    return Optional.of(
        log.jobs.stream()
            .flatMap(
                job ->
                    job.asWork(
                        members.computeIfAbsent(job.size(), size -> fewestMembers(size, machines))))
            .toList());
  }

  /** An id comes again when a job was requeued, or when the ids have wrapped around. */
  public void add(
      long line,
      String id,
      long submitted,
      Duration runTime,
      @Nullable Duration timeLimit,
      LoggedJob.Size size) {
    if (Stream.of(
            Duration.ofSeconds(submitted), runTime, requireNonNullElse(timeLimit, Duration.ZERO))
        .anyMatch(time -> time.compareTo(Durations.LONGEST) > 0)) {
      throw new InputException(file, line, "a time is over 1,000 years");
    }
    int seen = timesSeen.merge(id, 1, Integer::sum);
    jobs.add(new LoggedJob(seen == 1 ? id : id + "#" + seen, submitted, runTime, timeLimit, size));
  }

  void neverRan(long line) {
    firstNeverRan = neverRan++ == 0 ? line : firstNeverRan;
  }

  /** One that no split would fit stays whole, to be reported as such. */
  private static int fewestMembers(LoggedJob.Size size, Map<Resources, Long> machines) {
    for (int members = 1;
        members <= Math.min(MOST_MEMBERS, Math.max(size.cpus(), size.gpus()));
        members++) {
      // Where the GPUs do not divide, only the first members need machines with that many.
      int withMoreGpus = size.gpus() % members;
      if (places(size.share(0, members), machines) >= withMoreGpus
          && places(size.share(withMoreGpus, members), machines) >= members) {
        return members;
      }
    }
    return 1;
  }

  private static double places(LoggedJob.Size member, Map<Resources, Long> machines) {
    Resources needs = member.named("member").resources();
    return machines.entrySet().stream()
        .mapToDouble(each -> (double) each.getValue() * (double) copies(needs, each.getKey()))
        .sum();
  }

  private static long copies(Resources member, Resources capacity) {
    return member.names().stream()
        .filter(name -> member.get(name) > 0)
        .mapToLong(name -> capacity.get(name) / member.get(name))
        .min()
        .orElse(1);
  }
}
