package dev.stowage.federation;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multisets;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns submitted work into jobs. */
final class Submissions {
  private static final long MOST_COUNTED = 1L << 40;
  private static final long MOST_BYTES = 1L << 56;

  private final Jobs jobs;
  private final Gate gate;

  private final Supplier<List<QueueSpec>> queues;

  Submissions(Jobs jobs, Gate gate, Supplier<List<QueueSpec>> queues) {
    this.queues = queues;
    this.jobs = jobs;
    this.gate = gate;
  }

  private static Rejection refused(String code, Work work, String why) {
    return new Jobs.Refused(code, work.name(), work.name() + ": " + why);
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
              refused("name-in-use", each, "other work has this name, or is being cancelled"));
        }
        continue;
      }
      Rejection rejection = faultOf(each, gangs);
      if (rejection != null) {
        return Optional.of(rejection);
      }
    }
    return overACap(
        queues.get(), "", Maps.filterKeys(names, name -> jobs.named(name) == null).values());
  }

  private Optional<Rejection> overACap(
      List<QueueSpec> siblings, String prefix, Collection<Work> fresh) {
    for (QueueSpec queue : siblings) {
      String path = prefix + queue.name();
      List<Work> under =
          queue.maxWaiting() == Integer.MAX_VALUE
              ? List.of()
              : fresh.stream().filter(each -> Gate.isUnder(gate.leafOf(each), path)).toList();
      if (!under.isEmpty()
          && under.size() + Multisets.filter(jobs.idle, leaf -> Gate.isUnder(leaf, path)).size()
              > queue.maxWaiting()) {
        return Optional.of(
            refused(
                "queue-full",
                under.get(0),
                "queue " + path + " may have only " + queue.maxWaiting() + " waiting"));
      }
      Optional<Rejection> below = overACap(queue.children(), path + ".", fresh);
      if (below.isPresent()) {
        return below;
      }
    }
    return Optional.empty();
  }

  private @Nullable Rejection faultOf(Work work, Map<String, List<Work>> gangs) {
    if (work.deadline().isPresent() || work.window().isPresent() || work.request().revocable()) {
      return refused(
          "unsupported", work, "deadlines, windows and revocable work need a single scheduler");
    }
    String queue;
    try {
      queue = gate.leafOf(work);
    } catch (IllegalArgumentException unknown) {
      return refused("unknown-queue", work, String.valueOf(unknown.getMessage()));
    }
    Resources amounts = work.request().resources();
    if (amounts.milliCpu() > MOST_COUNTED
        || amounts.memoryBytes() > MOST_BYTES
        || amounts.others().values().stream().anyMatch(each -> each > MOST_BYTES)) {
      return refused("overflow", work, "it is so large that sums could overflow");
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
      return refused("gang-full", work, "its gang has all of its members");
    }
    if (first.gangSize() != work.gangSize()
        || !first.application().equals(work.application())
        || !gate.leafOf(first).equals(queue)) {
      return refused("gang-mismatch", work, "its gang has another size, application or queue");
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
