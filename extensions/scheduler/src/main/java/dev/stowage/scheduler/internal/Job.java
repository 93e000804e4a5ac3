package dev.stowage.scheduler.internal;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import dev.stowage.core.Request;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What waits, starts and is evicted as one: a lone task, or a gang. */
final class Job {
  enum State {
    GATHERING,
    WAITING,
    RUNNING
  }

  /** How far from its preferred machines it may go. */
  enum Reach {
    MACHINE,
    RACK,
    ANYWHERE
  }

  /** The order of victims: the lowest priority, then the newest. */
  static final Comparator<Job> LEAST_MISSED =
      (a, b) ->
          a.priority != b.priority
              ? Integer.compare(a.priority, b.priority)
              : Long.compare(b.startNumber, a.startNumber);

  final QueueNode queue;
  final App app;
  final @Nullable String gang;
  final boolean master;
  final Collection<Task> tasks;

  /** What it counts against: its queue and those above, and for a master the masters' share. */
  final List<Account> accounts;

  State state = State.GATHERING;
  final int declaredSize;

  /** How many members it needs: those declared, less those that have ended. */
  int size;

  int priority;
  boolean preemptible;
  boolean mayPreempt;
  Resources amounts = Resources.NONE;

  long arrival;
  long arrivedAt;
  long waitingSince;
  long startNumber;
  long warningNumber;

  /** How often it has been evicted for another queue. */
  int reclaims;

  /** The {@link Parts#progress} at which its last claim came to nothing. */
  long claimFellAt = -1;

  Reach reach = Reach.ANYWHERE;

  // Fixed while it is in a lane, since they order it there.
  @Nullable Lane lane;
  long rank;
  long timeLimit;

  @Nullable Reservation reservation;

  /** The claims that need it gone, the oldest first. It is warned while there are any. */
  List<Reservation> neededBy = List.of();

  private @Nullable List<List<Task>> kinds;

  Job(Work first, QueueNode queue, App app, List<Account> accounts) {
    this.queue = queue;
    this.app = app;
    this.accounts = accounts;
    this.gang = first.gang().orElse(null);
    this.master = first.master();
    this.declaredSize = first.gangSize();
    this.size = declaredSize;
    this.tasks = size == 1 ? new ArrayList<>(1) : new LinkedHashSet<>();
  }

  void add(Task task) {
    tasks.add(task);
    amounts = tasks.size() == 1 ? task.amounts : amounts.plus(task.amounts);
    kinds = null;
  }

  /** Takes its terms from its present members. */
  void settleTerms() {
    priority = Integer.MIN_VALUE;
    preemptible = true;
    mayPreempt = true;
    for (Task task : tasks) {
      priority = Math.max(priority, task.work.priority());
      preemptible &= task.work.preemptible();
      mayPreempt &= task.work.mayPreempt();
    }
  }

  /** Puts a task's kind first, since others took the only room that would do for it. */
  void promote(Task refused) {
    kinds = kinds().stream().sorted(comparing(kind -> !kind.contains(refused))).toList();
  }

  void remove(Task task) {
    tasks.remove(task);
    amounts = amounts.minus(task.amounts);
    kinds = null;
  }

  void resize(Task task, Resources to) {
    amounts = amounts.minus(task.amounts).plus(to);
    task.amounts = to;
  }

  void setRequest(Task task, Request request) {
    task.request = request;
    kinds = null;
  }

  Task first() {
    return tasks.iterator().next();
  }

  String name() {
    return gang != null ? "gang " + gang : first().name();
  }

  /** Its reservation, if room is being freed for it by preemption. */
  @Nullable Reservation claim() {
    return reservation != null && reservation.isClaim ? reservation : null;
  }

  boolean warned() {
    return !neededBy.isEmpty();
  }

  /** Its tasks by need, the largest first, since the small fit more easily in what is left. */
  List<List<Task>> kinds() {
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
                  comparingDouble(kind -> -Dimension.dominantShare(kind.get(0).amounts, amounts)))
              .toList();
    }
    return kinds;
  }

  /** The longest that any of its tasks declares, or {@link Time#NEVER} if one declares nothing. */
  long longestTimeLimit() {
    long longest = 0;
    for (Task task : tasks) {
      longest = Math.max(longest, task.work.timeLimit().map(Duration::toMillis).orElse(Time.NEVER));
    }
    return longest;
  }
}
