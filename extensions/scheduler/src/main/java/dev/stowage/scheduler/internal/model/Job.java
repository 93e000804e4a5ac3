package dev.stowage.scheduler.internal.model;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Comparator.comparingDouble;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What waits, starts and is evicted as one: a lone task, or a gang. */
public final class Job {
  /** How far from its preferred machines it may go. */
  public enum Reach {
    MACHINE,
    RACK,
    ANYWHERE
  }

  /** A warning's place among them all, and the end of its grace period. */
  public record Warning(long number, long evictAt) {
    static final Warning NONE = new Warning(0, 0);
  }

  /** The lowest priority first, then the newest. */
  public static final Comparator<Job> VICTIM_ORDER =
      (a, b) ->
          a.priority != b.priority
              ? Integer.compare(a.priority, b.priority)
              : Long.compare(b.startNumber, a.startNumber);

  public final ApplicationState app;
  public final @Nullable String gang;
  public final boolean master;
  public final int declaredSize;
  public final GangTopology topology;

  private final int hash;
  private Collection<Task> tasks;
  private JobState state = JobState.GATHERING;
  private int size;
  private Resources amounts = Resources.NONE;
  private @Nullable List<List<Task>> kinds;
  private int priority;
  private boolean preemptible;
  private boolean mayPreempt;

  private long arrival;
  private long arrivedAt;
  private long waitingSince;
  private Reach reach = Reach.ANYWHERE;
  private @Nullable Reservation reservation;

  private long startNumber;
  private Warning warning = Warning.NONE;
  private List<Reservation> neededBy = List.of();
  private int reclaims;

  /** A hash that rises by one from job to job keeps neighbours together in a table of very many. */
  public Job(Work first, ApplicationState app, int hash) {
    this.app = app;
    this.gang = first.gang().orElse(null);
    this.master = first.master();
    this.declaredSize = first.gangSize();
    this.topology = GangTopology.of(first);
    this.size = declaredSize;
    this.hash = hash;
    this.tasks = gang == null ? List.of() : new LinkedHashSet<>();
  }

  public JobState state() {
    return state;
  }

  public boolean isWarned() {
    return state == JobState.WARNED || state == JobState.EVICTING;
  }

  public boolean isRunning() {
    return state == JobState.RUNNING || isWarned();
  }

  public Collection<Task> tasks() {
    return tasks;
  }

  public Task first() {
    return tasks instanceof List<Task> lone ? lone.get(0) : tasks.iterator().next();
  }

  public String name() {
    return gang != null ? "gang " + gang : first().name();
  }

  /** How many members it needs: those declared, less those that have ended. */
  public int size() {
    return size;
  }

  public Resources amounts() {
    return amounts;
  }

  public int priority() {
    return priority;
  }

  public boolean preemptible() {
    return preemptible;
  }

  public boolean mayPreempt() {
    return mayPreempt;
  }

  /** Its place among the jobs, by when each first had all its members. */
  public long arrival() {
    return arrival;
  }

  public long arrivedAt() {
    return arrivedAt;
  }

  public long waitingSince() {
    return waitingSince;
  }

  public Reach reach() {
    return reach;
  }

  public @Nullable Reservation reservation() {
    return reservation;
  }

  /** Its reservation, if room is being freed for it by preemption. */
  public @Nullable Reservation claim() {
    return reservation != null && reservation.isClaim ? reservation : null;
  }

  public long startNumber() {
    return startNumber;
  }

  /** While it is warned. */
  public Warning warning() {
    return warning;
  }

  /** The claims that need it gone, the oldest first. */
  public List<Reservation> neededBy() {
    return neededBy;
  }

  /** How often it has been evicted for another queue. */
  public int reclaims() {
    return reclaims;
  }

  /** Its tasks by need, the largest first, since the small fit more easily in what is left. */
  public List<List<Task>> kinds() {
    if (tasks.size() == 1) {
      return List.of(List.of(first()));
    }
    if (kinds == null) {
      Map<Task.Need, List<Task>> byNeed = new LinkedHashMap<>();
      tasks.forEach(
          task -> byNeed.computeIfAbsent(task.need(), need -> new ArrayList<>()).add(task));
      kinds =
          byNeed.values().stream()
              .sorted(
                  comparingDouble(kind -> -Dimension.dominantShare(kind.get(0).amounts(), amounts)))
              .toList();
    }
    return kinds;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  public void moveTo(JobState next) {
    checkState(state.mayBecome(next), "a job that is %s cannot become %s", state, next);
    state = next;
  }

  public void add(Task task) {
    if (gang == null) {
      tasks = List.of(task);
    } else {
      tasks.add(task);
    }
    amounts = tasks.size() == 1 ? task.amounts() : amounts.plus(task.amounts());
    kinds = null;
  }

  public void remove(Task task) {
    if (gang == null) {
      tasks = List.of();
    } else {
      tasks.remove(task);
    }

    amounts = amounts.minus(task.amounts());
    kinds = null;
  }

  public void resize(Task task, Resources to) {
    amounts = amounts.minus(task.amounts()).plus(to);
    task.setAmounts(to);
  }

  public void setRequest(Task task, Request request) {
    task.setRequest(request);
    kinds = null;
  }

  /** Takes its terms from its present members. */
  public void settleTerms() {
    priority = Integer.MIN_VALUE;
    preemptible = true;
    mayPreempt = true;
    for (Task task : tasks) {
      priority = Math.max(priority, task.work.priority());
      preemptible &= task.work.preemptible();
      mayPreempt &= task.work.mayPreempt();
    }
  }

  public void setSize(int size) {
    this.size = size;
  }

  public void setArrival(long number, long millis) {
    arrival = number;
    arrivedAt = millis;
  }

  public void setWaitingSince(long millis) {
    waitingSince = millis;
  }

  public void setReach(Reach reach) {
    this.reach = reach;
  }

  public void setReservation(@Nullable Reservation reservation) {
    this.reservation = reservation;
  }

  public void setStartNumber(long number) {
    startNumber = number;
  }

  public void setWarning(Warning warning) {
    this.warning = warning;
  }

  public void setNeededBy(List<Reservation> claims) {
    neededBy = List.copyOf(claims);
  }

  public void setReclaims(int reclaims) {
    this.reclaims = reclaims;
  }
}
