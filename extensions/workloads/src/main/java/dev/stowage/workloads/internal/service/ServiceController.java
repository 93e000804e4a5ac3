package dev.stowage.workloads.internal.service;

import com.google.common.primitives.Ints;
import dev.stowage.core.Cluster;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.internal.records.DirtyRecords;
import dev.stowage.spi.Spread;
import dev.stowage.workloads.Notice;
import dev.stowage.workloads.Service;
import dev.stowage.workloads.Workload;
import dev.stowage.workloads.internal.records.WorkloadRecords.MemberRecord;
import dev.stowage.workloads.internal.records.WorkloadRecords.OfController;
import dev.stowage.workloads.internal.runtime.Agenda;
import dev.stowage.workloads.internal.runtime.Controller;
import dev.stowage.workloads.internal.runtime.Member;
import dev.stowage.workloads.internal.runtime.MemberLifecycle;
import dev.stowage.workloads.internal.runtime.Outbox;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Keeps a service's replicas at the wanted number and template. */
public final class ServiceController extends Controller {
  private static final BigDecimal TOLERANCE = new BigDecimal("0.1");

  private final Replicas current = new Replicas();
  private final Replicas outdated = new Replicas();

  private final Cluster cluster;
  private Service service;
  private int wanted;
  private int registeredBudget;

  public ServiceController(
      Service service,
      Cluster cluster,
      MemberLifecycle lifecycle,
      Agenda agenda,
      Outbox outbox,
      DirtyRecords records) {
    super(service.name(), lifecycle, agenda, outbox, records);
    this.cluster = cluster;
    this.service = service;
    this.wanted = service.replicas();
    lifecycle.register(name, service.template(), 0);
  }

  @Override
  public Workload workload() {
    return service;
  }

  @Override
  public void change(Workload workload) {
    Service next = (Service) workload;
    lifecycle.register(name, next.template(), registeredBudget);
    boolean sameTemplate = next.template().equals(service.template());
    service = next;
    wanted = Ints.constrainToRange(wanted, next.minReplicas(), next.maxReplicas());
    if (!sameTemplate) {
      for (Member member : members) {
        setOf(member).remove(member);
        file(member);
      }
    }
  }

  /** By what it is, so that going back to a template keeps its replicas. */
  private void file(Member member) {
    (member.work.equals(replicaNamed(member.name())) ? current : outdated).put(member);
  }

  private Work replicaNamed(String replica) {
    return service.template().toBuilder(service.template().request().named(replica))
        .application(name)
        .build();
  }

  @Override
  public long position() {
    return wanted;
  }

  @Override
  public void resume(OfController saved) {
    wanted = (int) saved.counters().position();
  }

  @Override
  public void takeBack(Member member, MemberRecord saved) {
    file(member);
  }

  /** In decimals, since in doubles 25 × (28 / 50) is just over 14. */
  @Override
  public void load(double reported) {
    int ready = available();
    BigDecimal load = BigDecimal.valueOf(reported);
    BigDecimal target =
        BigDecimal.valueOf(
            service
                .targetLoad()
                .orElseThrow(
                    () -> new IllegalArgumentException(service + " does not scale on load")));
    if (ready == 0 || load.subtract(target).abs().compareTo(target.multiply(TOLERANCE)) <= 0) {
      return;
    }
    int proposed =
        load.multiply(BigDecimal.valueOf(ready))
            .divide(target, 0, RoundingMode.CEILING)
            .min(BigDecimal.valueOf(service.maxReplicas()))
            .max(BigDecimal.valueOf(service.minReplicas()))
            .intValueExact();
    // While replicas are starting, a high load is no reason to have fewer, nor a low one to have
    // more.
    if (Integer.signum(proposed - wanted) == load.compareTo(target)) {
      outbox.notice(
          Notice.Kind.SCALED,
          name,
          "from %s to %s replicas, at a load of %s"
              .formatted(wanted, proposed, load.stripTrailingZeros().toPlainString()));
      wanted = proposed;
      touch();
    }
  }

  @Override
  public void reconcile(List<Runnable> proposals) {
    List<Spread> spreads = service.template().request().spreads();
    while (current.size() > wanted && (spreads.isEmpty() || !current.leastMissed().isAvailable())) {
      drop(current.leastMissed());
    }
    if (current.size() > wanted) {
      ScaleIn.choose(current.size() - wanted, current.leastMissedFirst(), spreads, cluster)
          .forEach(this::drop);
    }
    while (outdated.size() > 0 && mayDrop(outdated.leastMissed())) {
      drop(outdated.leastMissed());
    }
    while (current.size() < wanted && members.size() - wanted < service.surge()) {
      Member replica = numbered("", replicaNamed(name));
      members.add(replica);

      current.put(replica);
      lifecycle.submit(replica);
    }
    shareBudget();
  }

  /**
   * Old replicas that are not ready are kept too while they may be needed, in case the new never
   * are.
   */
  private boolean mayDrop(Member old) {
    int mayServe = old.isAvailable() ? available() : current.available + outdated.size();
    return mayServe > mustBeAvailable();
  }

  private int available() {
    return current.available + outdated.available;
  }

  private int mustBeAvailable() {
    return Math.max(0, wanted - service.disruptionBudget());
  }

  /** The scheduler knows only of its own disruptions, so it is given what the others leave. */
  private void shareBudget() {
    int budget =
        Math.max(0, current.disrupted + outdated.disrupted + available() - mustBeAvailable());
    if (mustBeAvailable() == 0) {
      budget = Integer.MAX_VALUE;
    }
    if (budget != registeredBudget) {
      registeredBudget = budget;
      lifecycle.register(name, service.template(), budget);
    }
  }

  private void drop(Member member) {
    setOf(member).remove(member);

    remove(member);
  }

  private Replicas setOf(Member member) {
    return outdated.contains(member) ? outdated : current;
  }

  @Override
  public void changed(Member member) {
    setOf(member).put(member);
  }

  @Override
  public void ended(Member member, boolean success) {
    changed(member);
    lifecycle.retry(member);
  }

  @Override
  public Mobility mobility(Member member) {
    return Mobility.ALWAYS;
  }

  @Override
  public int mostMoving() {
    return Math.max(1, service.surge());
  }

  @Override
  public int disruptionBudget() {
    return service.disruptionBudget();
  }

  @Override
  public int wanted() {
    return wanted;
  }

  @Override
  public boolean isSettled() {
    return members.size() == wanted && current.available == wanted && moving == 0;
  }

  @Override
  public void delete() {
    super.delete();
    lifecycle.unregister(name);
  }
}
