package dev.stowage.federation;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns submitted work into jobs. */
final class Submissions {
  private static final long MOST_COUNTED = 1L << 40;
  private static final long MOST_BYTES = 1L << 56;

  private record Refused(String code, String subject, String message) implements Rejection {
    Refused(String code, Work work, String why) {
      this(code, work.name(), work.name() + ": " + why);
    }
  }

  private final Jobs jobs;
  private final Gate gate;

  Submissions(Jobs jobs, Gate gate) {
    this.jobs = jobs;
    this.gate = gate;
  }

  Optional<Rejection> check(List<Work> work) {
    Map<String, Work> names = new HashMap<>();
    Map<String, List<Work>> gangs = new HashMap<>();
    for (Work each : work) {
      Job known = jobs.named(each.name());
      Work same = names.putIfAbsent(each.name(), each);
      if (known != null || same != null) {
        if (known != null
            ? known.cancelled || !known.members().contains(each)
            : !each.equals(same)) {
          return Optional.of(
              new Refused("name-in-use", each, "other work has this name, or is being cancelled"));
        }
        continue;
      }
      Rejection rejection = faultOf(each, gangs);
      if (rejection != null) {
        return Optional.of(rejection);
      }
    }
    return Optional.empty();
  }

  private @Nullable Rejection faultOf(Work work, Map<String, List<Work>> gangs) {
    if (work.deadline().isPresent() || work.window().isPresent() || work.request().revocable()) {
      return new Refused(
          "unsupported",
          work,
          "deadlines, windows and revocable work need one scheduler; submit it to a cell's");
    }
    String queue;
    try {
      queue = gate.leafOf(work);
    } catch (IllegalArgumentException unknown) {
      return new Refused("unknown-queue", work, String.valueOf(unknown.getMessage()));
    }
    Resources amounts = work.request().resources();
    if (amounts.milliCpu() > MOST_COUNTED
        || amounts.memoryBytes() > MOST_BYTES
        || amounts.others().values().stream().anyMatch(each -> each > MOST_BYTES)) {
      return new Refused("overflow", work, "it is so large that sums could overflow");
    }
    String gang = work.gang().orElse(null);
    if (gang == null) {
      return null;
    }
    Job known = jobs.ofGang(gang);
    List<Work> members =
        gangs.computeIfAbsent(
            gang, unused -> new ArrayList<>(known == null ? List.of() : known.members()));
    Work first = members.isEmpty() ? work : members.get(0);
    if ((known != null && known.stage != Job.Stage.GATHERING)
        || members.size() >= first.gangSize()) {
      return new Refused("gang-full", work, "its gang has all of its members");
    }
    if (first.gangSize() != work.gangSize()
        || !first.application().equals(work.application())
        || !gate.leafOf(first).equals(queue)) {
      return new Refused("gang-mismatch", work, "its gang has another size, application or queue");
    }
    members.add(work);
    return null;
  }

  /** For work that has been checked. */
  void take(List<Work> work) {
    ListMultimap<String, Work> gangs = LinkedListMultimap.create();
    for (Work each : work.size() == 1 ? work : ImmutableSet.copyOf(work)) {
      if (jobs.named(each.name()) == null) {
        each.gang()
            .ifPresentOrElse(gang -> gangs.put(gang, each), () -> settle(begin(List.of(each))));
      }
    }
    Multimaps.asMap(gangs)
        .forEach(
            (gang, members) -> {
              Job known = jobs.ofGang(gang);
              if (known != null) {
                jobs.addMembers(known, members);
              }
              settle(known != null ? known : begin(List.copyOf(members)));
            });
  }

  private Job begin(List<Work> members) {
    Job job = new Job(jobs.nextNumber(), gate.leafOf(members.get(0)), members);
    jobs.add(job);
    return job;
  }

  private void settle(Job job) {
    boolean whole = job.members().size() == job.members().get(0).gangSize();
    job.stage = whole ? Job.Stage.HELD : Job.Stage.GATHERING;
    jobs.save(job);
    if (whole) {
      gate.hold(job);
    }
  }
}
