package dev.stowage.scheduler.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.stowage.scheduler.internal.model.Booking;
import dev.stowage.scheduler.internal.model.Job;
import dev.stowage.scheduler.internal.model.JobState;
import dev.stowage.scheduler.internal.queue.QueueNode;
import dev.stowage.scheduler.internal.queue.QueueTree;
import dev.stowage.scheduler.internal.shared.MonotonicClock;
import dev.stowage.scheduler.internal.shared.TimerQueue;
import dev.stowage.scheduler.internal.waiting.Backlog;
import dev.stowage.scheduler.internal.waiting.BlockedShapeIndex;
import dev.stowage.scheduler.internal.waiting.ParkedBuckets;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link Booking}, by machine, by queue and by time. It wakes the work that one kept out when
 * it goes.
 */
public final class Bookings implements LifecycleListener {
  private final MonotonicClock clock;
  private final QueueTree queues;
  private final Backlog backlog;
  private final BlockedShapeIndex blocked;
  private final ParkedBuckets parked;
  private final Announcer announcer;
  private final Map<Booking, Long> numbers = new HashMap<>();
  private final NavigableSet<Filed> byStart = new TreeSet<>();
  private final SetMultimap<String, Booking> byMachine = LinkedHashMultimap.create();
  private final SetMultimap<QueueNode, Booking> byQueue = LinkedHashMultimap.create();
  private final Map<String, Booking> windows = new LinkedHashMap<>();
  private int firm;
  private int reachingOtherMachines;
  private long version;
  private long firmVersion;
  private final Set<Booking> holds = new LinkedHashSet<>();

  /** A booking is null only in a bound for a search. */
  private record Filed(long start, long number, @Nullable Booking booking)
      implements Comparable<Filed> {
    @Override
    public int compareTo(Filed that) {
      return start != that.start
          ? Long.compare(start, that.start)
          : Long.compare(number, that.number);
    }
  }

  public Bookings(
      MonotonicClock clock,
      QueueTree queues,
      Backlog backlog,
      BlockedShapeIndex blocked,
      ParkedBuckets parked,
      Announcer announcer) {
    this.clock = clock;
    this.queues = queues;
    this.backlog = backlog;
    this.blocked = blocked;
    this.parked = parked;
    this.announcer = announcer;
  }

  public boolean isEmpty() {
    return byStart.isEmpty();
  }

  public boolean anyFirm() {
    return firm > 0;
  }

  public boolean anyReachOtherMachines() {
    return reachingOtherMachines > 0;
  }

  /** Rises with each change. */
  public long version() {
    return version;
  }

  /** Rises with each change to a promise or a window. */
  public long firmVersion() {
    return firmVersion;
  }

  /** On machines and under ceilings. */
  public Set<Booking> holds() {
    return Collections.unmodifiableSet(holds);
  }

  /** The earliest first. */
  public Stream<Booking> all() {
    return byStart.stream().map(each -> requireNonNull(each.booking));
  }

  /** The earliest start that is later than a time. */
  public long firstStartAfter(long time) {
    Filed next = byStart.higher(new Filed(time, Long.MAX_VALUE, null));
    return next == null ? TimerQueue.NEVER : next.start;
  }

  public Set<String> machineIds() {
    return Collections.unmodifiableSet(byMachine.keySet());
  }

  public Set<Booking> on(String machineId) {
    return byMachine.containsKey(machineId) ? byMachine.get(machineId) : Set.of();
  }

  /** Those that count against a queue's ceiling. */
  public Set<Booking> under(QueueNode queue) {
    return byQueue.containsKey(queue) ? byQueue.get(queue) : Set.of();
  }

  public Collection<Booking> windows() {
    return Collections.unmodifiableCollection(windows.values());
  }

  public @Nullable Booking window(String name) {
    return windows.get(name);
  }

  /** The queues against whose ceilings one counts. */
  public Stream<QueueNode> queuesOf(Booking booking) {
    return queues.leafOf(booking.job).lineage.stream()
        .filter(queue -> !booking.isCeilingHold() || booking.ceilings.contains(queue.path));
  }

  /** Makes a booking, in place of the one that its job or its window had. */
  public void book(Booking booking) {
    Job job = booking.job;
    Booking before =
        booking.window != null ? windows.put(booking.window.name(), booking) : job.booking();
    if (before != null) {
      unfile(before);
    }
    numbers.put(booking, ++version);
    byStart.add(new Filed(booking.start, version, booking));
    booking.machineIds().forEach(id -> byMachine.put(id, booking));
    queuesOf(booking).forEach(queue -> byQueue.put(queue, booking));
    if (booking.isFirm()) {
      firm++;
      firmVersion++;
    } else {
      holds.add(booking);
    }
    reachingOtherMachines += booking.reachesOtherMachines ? 1 : 0;
    if (booking.window == null) {
      set(job, booking);
    } else {
      announcer.announce(LifecycleListener::windowChanged, booking.window.name());
    }
  }

  public void cancel(Booking booking) {
    unfile(booking);
    if (booking.window == null) {
      set(booking.job, null);
    } else {
      windows.remove(booking.window.name());
      announcer.announce(LifecycleListener::windowChanged, booking.window.name());
    }
  }

  /** A waiting job is no longer promised its deadline, and waits like any other. */
  public void endPromise(Job job) {
    Optional.ofNullable(job.booking()).ifPresent(this::cancel);
    backlog.change(job, () -> job.setPromised(false));
    announcer.announce(LifecycleListener::jobChanged, job);
  }

  private void set(Job job, @Nullable Booking booking) {
    if (booking != null && !booking.isFirm() && job.heldSince() == TimerQueue.NEVER) {
      job.setHeldSince(clock.now());
    }
    // Its shape tells only whether it has a booking, and a reservation stands for a hold's.
    if (job.state() == JobState.WAITING
        && job.reservation() == null
        && (job.booking() == null || booking == null)) {
      backlog.change(job, () -> job.setBooking(booking));
    } else {
      job.setBooking(booking);
    }
    announcer.announce(LifecycleListener::jobChanged, job);
  }

  private void unfile(Booking booking) {
    byStart.remove(new Filed(booking.start, requireNonNull(numbers.remove(booking)), null));
    booking.machineIds().forEach(id -> byMachine.remove(id, booking));
    queuesOf(booking).forEach(queue -> byQueue.remove(queue, booking));
    version++;
    reachingOtherMachines -= booking.reachesOtherMachines ? 1 : 0;
    holds.remove(booking);
    parked.madeWay(booking.job);
    if (booking.isFirm()) {
      firm--;
      firmVersion++;
      booking.machineIds().forEach(blocked::roomFreed);
      announcer.announce(LifecycleListener::bookedRoomFreed, booking);
      announcer.revise();
    }
  }

  @Override
  public void jobChanged(Job job) {
    Booking booking = job.booking();
    if (booking != null && job.state() != JobState.WAITING) {
      cancel(booking);
    }
  }
}
