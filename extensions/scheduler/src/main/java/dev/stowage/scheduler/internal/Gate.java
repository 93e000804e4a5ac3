package dev.stowage.scheduler.internal;

import dev.stowage.core.PolicyException;
import dev.stowage.core.ReasonCodes;
import dev.stowage.core.Refusal;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admission: takes a submission whole, or says why not. */
final class Gate {
  /** So far below {@link Fleet#MOST} that no sum of running and held work can overflow. */
  private static final long MOST_BYTES = 1L << 56;

  private static final long MOST_THOUSANDTHS = 1L << 40;

  private final Parts parts;
  private final Lifecycle lifecycle;
  private final Applications applications;
  private final Set<String> knownPolicies = new HashSet<>();

  Gate(Parts parts, Lifecycle lifecycle, Applications applications) {
    this.parts = parts;
    this.lifecycle = lifecycle;
    this.applications = applications;
  }

  /** Throws {@link IllegalArgumentException} for a policy that the cluster lacks. */
  void checkPolicy(String policy) {
    if (!knownPolicies.contains(policy)) {
      parts.cluster.copiesThatFit(Request.of("-", Resources.NONE), policy, 0);
      knownPolicies.add(policy);
    }
  }

  Optional<Rejection> submit(List<Work> work) {
    Submission submission = new Submission();
    for (Work each : work) {
      try {
        submission.add(each);
      } catch (Rejected rejected) {
        return Optional.of(rejected.of(each.name()));
      }
    }
    submission.tasks.values().forEach(lifecycle::add);
    return Optional.empty();
  }

  /**
   * A task that was admitted before, and so is not checked. A policy that has gone gives way to the
   * scheduler's.
   */
  Task readmit(Work work, String queue) throws Rejected {
    App app =
        work.application().isPresent()
            ? applications.get(work.application().get())
            : parts.tree.leafFor(queue).anonymous;
    Job job = work.gang().map(lifecycle::findGang).orElseGet(() -> newJob(work, app));
    String policy;
    try {
      policy = policyOf(work);
    } catch (Rejected gone) {
      policy = parts.options.policy();
    }
    return new Task(work, parts.cluster.asBooked(work.request()), policy, job);
  }

  /**
   * @param knownAs the incarnation by which its machine knows it, if that is not the ledger's
   */
  Optional<Rejection> adopt(Work work, String machineId, OptionalLong knownAs) {
    try {
      Request request = parts.cluster.asBooked(work.request());
      checkSummable(request.resources(), "it");
      App app = appOf(work);
      Task known = lifecycle.find(work.name());
      if (work.master()
          && app.hasMaster
          && (known == null || !known.job.master || known.job.app != app)) {
        throw new Rejected("second-master", "its application already has a master");
      }
      if (parts.fleet.find(machineId) == null) {
        throw new Rejected(ReasonCodes.UNKNOWN_MACHINE, "the cluster has no machine " + machineId);
      }
      Task task = new Task(work, request, policyOf(work), jobToJoin(work, app, known));
      Resources more =
          known == null || known.run == null ? task.amounts : task.amounts.minus(known.amounts);
      if (!parts.books.countable(more).equals(more)) {
        throw new Rejected("overflow", "with all that runs already, sums could overflow");
      }
      if (lifecycle.adopt(task, machineId, knownAs) instanceof Refusal refusal) {
        throw new Rejected(refusal.reasons().get(0).code(), refusal.reasons().get(0).message());
      }
      return Optional.empty();
    } catch (Rejected rejected) {
      return Optional.of(rejected.of(work.name()));
    }
  }

  private Job jobToJoin(Work work, App app, @Nullable Task replaced) throws Rejected {
    Job gang = work.gang().map(lifecycle::findGang).orElse(null);
    if (gang == null || (gang.tasks.size() == 1 && gang.first().equals(replaced))) {
      return newJob(work, app);
    }
    if (gang.app != app || gang.state != Job.State.RUNNING) {
      throw new Rejected(
          "gang-mismatch",
          "the rest of " + gang.name() + " waits, or has another queue or application");
    }
    Resources others =
        replaced != null && replaced.job == gang
            ? gang.amounts.minus(replaced.amounts)
            : gang.amounts;
    checkSummable(others.plus(Dimension.only(work.request().resources())), "its gang");
    return gang;
  }

  /** The work of one call that has passed so far, which counts towards the caps on the rest. */
  private final class Submission {
    final Map<String, Task> tasks = new LinkedHashMap<>();
    private final Map<String, Job> newGangs = new HashMap<>();
    private final Map<Job, Resources> gangAmounts = new HashMap<>();
    private final Set<App> newMasters = new HashSet<>();
    private final Map<QueueNode, Set<Request>> newShapes = new HashMap<>();

    /** For each gang, application and capped queue, how many tasks would be added. */
    private final Map<Object, Integer> added = new HashMap<>();

    void add(Work work) throws Rejected {
      Task same =
          tasks.containsKey(work.name()) ? tasks.get(work.name()) : lifecycle.find(work.name());
      if (same != null && same.work.equals(work)) {
        return;
      }
      if (same != null
          || parts
              .cluster
              .container(work.name())
              .filter(each -> each.state().takesRoom())
              .isPresent()) {
        throw new Rejected(ReasonCodes.NAME_IN_USE, "other work has this name");
      }
      Request request = parts.cluster.asBooked(work.request());
      checkSummable(request.resources(), "it");
      App app = appOf(work);
      checkCaps(app, request);
      if (work.master() && (app.hasMaster || !newMasters.add(app))) {
        throw new Rejected("second-master", "its application already has a master");
      }
      tasks.put(work.name(), new Task(work, request, policyOf(work), jobOf(work, app, request)));
    }

    private void checkCaps(App app, Request request) throws Rejected {
      if (exceeds(app, app.waiting, app.maxWaiting())) {
        throw new Rejected(
            "application-full",
            "its application allows " + app.maxWaiting() + " waiting containers");
      }
      for (QueueNode queue : app.queue.lineage) {
        QueueSpec spec = queue.spec;
        checkSize(queue, request.resources());
        if (exceeds(queue, queue.totals.waiting, spec.maxWaiting())) {
          throw new Rejected(
              "queue-full",
              "queue " + queue.path + " allows " + spec.maxWaiting() + " waiting containers");
        }
        if (queue.shapes != null && !queue.shapes.contains(Books.shapeOf(request))) {
          Set<Request> fresh = newShapes.computeIfAbsent(queue, key -> new HashSet<>());
          fresh.add(Books.shapeOf(request));
          if (queue.shapes.elementSet().size() + fresh.size() > spec.maxShapes()) {
            throw new Rejected(
                "too-many-shapes",
                "queue " + queue.path + " allows " + spec.maxShapes() + " waiting shapes");
          }
        }
      }
    }

    private boolean exceeds(Object counted, int already, int cap) {
      return cap != Integer.MAX_VALUE && added.merge(counted, 1, Integer::sum) > cap - already;
    }

    private Job jobOf(Work work, App app, Request request) throws Rejected {
      if (work.gang().isEmpty()) {
        return newJob(work, app);
      }
      String name = work.gang().get();
      Job gang = lifecycle.findGang(name);
      if (gang == null) {
        gang = newGangs.computeIfAbsent(name, key -> newJob(work, app));
      }
      if (gang.state != Job.State.GATHERING || exceeds(gang, gang.tasks.size(), gang.size)) {
        throw new Rejected("gang-full", "gang " + name + " already has all its members");
      }
      if (gang.app != app || gang.declaredSize != work.gangSize()) {
        throw new Rejected(
            "gang-mismatch",
            "the rest of gang "
                + name
                + " has another "
                + (gang.queue != app.queue ? "queue" : gang.app != app ? "application" : "size"));
      }
      Resources more =
          gangAmounts.merge(gang, Dimension.only(request.resources()), Resources::plus);
      checkSummable(gang.amounts.plus(more), "its gang");
      return gang;
    }
  }

  private App appOf(Work work) throws Rejected {
    if (work.application().isEmpty()) {
      return parts.tree.leafFor(work.queue().orElse(null)).anonymous;
    }
    App app = applications.get(work.application().get());
    if (work.queue().isPresent() && parts.tree.leafFor(work.queue().get()) != app.queue) {
      throw new Rejected("wrong-queue", "its application is in queue " + app.queue.path);
    }
    return app;
  }

  private String policyOf(Work work) throws Rejected {
    String policy = work.policy().orElse(parts.options.policy());
    try {
      checkPolicy(policy);
      return policy;
    } catch (IllegalArgumentException | PolicyException unusable) {
      throw new Rejected("unknown-policy", String.valueOf(unusable.getMessage()));
    }
  }

  private Job newJob(Work work, App app) {
    List<Account> accounts = app.queue.accounts;
    if (work.master()) {
      accounts = Stream.concat(Stream.of(parts.tree.masters), accounts.stream()).toList();
    }
    return new Job(work, app.queue, app, accounts);
  }

  static void checkSize(QueueNode queue, Resources asked) throws Rejected {
    Resources cap = queue.spec.maxContainer();
    if (cap.equals(Resources.NONE)) {
      return;
    }
    for (String resource : cap.names()) {
      if (asked.get(resource) > cap.get(resource)) {
        throw new Rejected(
            "container-too-large",
            "it needs %s, and queue %s allows %s"
                .formatted(
                    Resources.describe(resource, asked.get(resource)),
                    queue.path,
                    Resources.describe(resource, cap.get(resource))));
      }
    }
  }

  static void checkSummable(Resources asked, String who) throws Rejected {
    if (asked.milliCpu() > MOST_THOUSANDTHS
        || asked.milliGpu() > MOST_THOUSANDTHS
        || asked.memoryBytes() > MOST_BYTES
        || (!asked.others().isEmpty() && Collections.max(asked.others().values()) > MOST_BYTES)) {
      throw new Rejected("overflow", who + " asks for so much that sums could overflow");
    }
  }
}
