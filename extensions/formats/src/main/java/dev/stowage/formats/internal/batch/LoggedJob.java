package dev.stowage.formats.internal.batch;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.simulator.TimedWork;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job of a batch system's log, which may have been wider than any one machine.
 *
 * @param submitted in seconds
 */
record LoggedJob(
    String name, long submitted, Duration runTime, @Nullable Duration timeLimit, Size size) {
  /** What all of it had. */
  record Size(int cpus, long memoryBytes, int gpus) {
    /** The part of one of some members. The first have what does not divide. */
    Size share(int member, int members) {
      return new Size(
          (int) part(cpus, member, members),
          part(memoryBytes / Resources.MB, member, members) * Resources.MB
              + (member == 0 ? memoryBytes % Resources.MB : 0),
          (int) part(gpus, member, members));
    }

    private static long part(long amount, int member, int members) {
      return amount / members + (member < amount % members ? 1 : 0);
    }

    Request named(String name) {
      Request.Builder request = Request.builder(name, Resources.of(cpus * 1000L, memoryBytes));
      return (gpus == 0 ? request : request.gpus(GpuRequest.whole(gpus))).build();
    }
  }

  /** Itself, or a gang of some members. */
  Stream<TimedWork> asWork(int members) {
    return IntStream.range(0, members)
        .mapToObj(
            i -> {
              Work.Builder work =
                  members == 1
                      ? Work.builder(size.named(name))
                      : Work.builder(size.share(i, members).named(name + "-" + i))
                          .gang(name, members);
              return TimedWork.of(
                  (timeLimit == null ? work : work.timeLimit(timeLimit)).build(),
                  Duration.ofSeconds(submitted),
                  runTime);
            });
  }
}
