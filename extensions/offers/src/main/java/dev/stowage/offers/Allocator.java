package dev.stowage.offers;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.core.Change;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.ContainerState;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Subscription;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.QueueSpec;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkQuery;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides who is offered what. Callers hold its lock. */
final class Allocator {
  /** How long room that a framework leaves is not offered to it again, unless it says otherwise. */
  static final Duration USUAL_PAUSE = Duration.ofSeconds(5);

  final Scheduler scheduler;
  final OfferBook book;
  final Gathering gathering;

  private final Cluster cluster;
  private final Control control;
  private final SubmittedWork submitted;
  private final Map<String, FrameworkState> frameworks = new LinkedHashMap<>();
  private final Inbox<Change> changes = new Inbox<>();
  private final Inbox<Event> events = new Inbox<>();
  private final List<Subscription> subscriptions;

  /** The machines that may have something to offer. */
  private final Set<String> due = new LinkedHashSet<>();

  /** Those that a ceiling kept from being offered whole. */
  private final Set<String> keptBack = new LinkedHashSet<>();

  /**
   * For each machine, who has left an offer of it unused since a task last started there. They come
   * after all others, or many frameworks that want nothing would pass its room round for ever.
   */
  private final SetMultimap<String, FrameworkState> passed = HashMultimap.create();

  private final NavigableMap<Instant, Set<String>> pauseEnds = new TreeMap<>();
  private List<QueueSpec> queues;
  private Set<String> bookedBefore = Set.of();
  private boolean stirred;
  private boolean closed;

  /** What the scheduler's waiting work would start; null if that must be found out. */
  private @Nullable Map<String, Resources> rivals;

  Allocator(Scheduler scheduler, Duration timeout, Duration patience) {
    this.scheduler = scheduler;
    cluster = scheduler.cluster();
    control = scheduler.control();
    book = new OfferBook(scheduler, timeout);
    gathering = new Gathering(cluster, book, patience);
    submitted = new SubmittedWork(scheduler);
    queues = control.queues();
    subscriptions =
        List.of(
            cluster.subscribe(snapshot -> {}, all -> all.forEach(changes::add)),
            control.subscribe(events::add));
  }

  Instant now() {
    return control.clock().instant();
  }

  FrameworkState register(Application application, Framework framework) {
    checkState(!closed, "the offers are closed");
    checkArgument(
        !frameworks.containsKey(application.id()),
        "there is a framework %s already",
        application.id());
    FrameworkState state =
        new FrameworkState(
            application.id(),
            control.shares().leafFor(application.queue().orElse(null)),
            framework);
    Optional<Rejection> rejection = scheduler.register(application, event -> {});
    checkArgument(rejection.isEmpty(), "%s", rejection.map(Rejection::message).orElse(""));
    scheduler
        .listAll(WorkQuery.ALL.ofApplication(state.id).inState(WorkState.RUNNING))
        .forEach(task -> state.setTask(task.work().name(), task.work().request().resources()));
    frameworks.put(state.id, state);
    lookEverywhere();
    return state;
  }

  void unregister(FrameworkState framework) {
    for (Offer offer : List.copyOf(framework.offers)) {
      book.release(offer);
      book.forget(offer);
    }
    gathering.reset(framework);
    passed.values().removeIf(framework::equals);
    frameworks.remove(framework.id);
    framework.closed = true;
    book.forgetNewsFor(framework);
  }

  void lookEverywhere() {
    stirred = true;
  }

  /** A framework has left some room of an offer, and wants none like it for a time. */
  void left(FrameworkState framework, String machine, Resources room, Duration pause) {
    boolean ends = pause.compareTo(FrameworkState.FOR_GOOD) < 0;
    Instant until = ends ? now().plus(pause) : Instant.MAX;
    framework.pauses.put(machine, new FrameworkState.Pause(room, until));
    if (ends) {
      pauseEnds.computeIfAbsent(until, unused -> new LinkedHashSet<>()).add(machine);
    }
  }

  void passedUp(Offer offer, Duration pause) {
    // At least a moment, or one that always declines would be offered the room without end.
    left(
        offer.owner,
        offer.machine().id(),
        offer.resources(),
        Comparators.max(pause, Duration.ofMillis(1)));
    passed.put(offer.machine().id(), offer.owner);
  }

  void allocate() {
    checkState(!closed, "the offers are closed");
    Instant now = now();
    scheduler.schedule(0);
    hearEvents(null);
    expire(now);
    follow();
    if (frameworks.values().stream().anyMatch(each -> !each.suppressed || !each.offers.isEmpty())) {
      share(now);
    } else {
      due.clear();
      bookedBefore = Set.of();
      scheduler.schedule();
    }
    hearEvents(null);
    frameworks.values().forEach(each -> gathering.watch(each, now));
    book.tellOfFresh();
  }

  private void share(Instant now) {
    Set<String> booked = submitted.bookedMachines();
    due.addAll(Sets.difference(bookedBefore, booked));
    bookedBefore = booked;
    List<Offer> earlier = List.copyOf(book.all());
    booked.stream().flatMap(machine -> book.on(machine).stream()).toList().forEach(book::rescind);
    QueueShares shares = shares();
    for (List<Offer> inTheWay = submitted.offersInTheWay(shares, book.all());
        !inTheWay.isEmpty();
        inTheWay = submitted.offersInTheWay(shares, book.all())) {
      for (Offer offer : inTheWay) {
        book.rescind(offer, shares);
      }
      submitted.startOne();
      hearEvents(shares);
    }
    gathering.step(shares, booked, now);

    List<String> machines = due.stream().filter(machine -> !booked.contains(machine)).toList();
    due.clear();
    rivals = null;
    List<String> allPassed = new ArrayList<>();
    for (String machine : machines) {
      if (offer(machine, shares, now)) {
        allPassed.add(machine);
      }
    }
    scheduler.schedule();
    hearEvents(null);
    QueueShares afterwards = shares();
    rivals = Map.of();
    for (String machine : allPassed) {
      passed.removeAll(machine);
      offer(machine, afterwards, now);
    }
    frameworks.values().forEach(each -> takeBackGuarantee(each, earlier, afterwards, now));
  }

  /** An outstanding offer counts as used. */
  QueueShares shares() {
    QueueShares shares = control.shares();
    frameworks.values().forEach(each -> shares.add(each.queue, each.offered, 0));
    return shares;
  }

  /**
   * Offers a machine's room. Says whether some is left that only those who have passed it up want.
   */
  @CanIgnoreReturnValue
  private boolean offer(String id, QueueShares shares, Instant now) {
    Set<FrameworkState> refused = new HashSet<>();
    for (MachineStatus machine = cluster.machine(id).orElse(null);
        machine != null && !machine.cordoned();
        machine = cluster.machine(id).orElse(null)) {
      Resources free = book.freeOn(machine);
      Map<String, FrameworkState> firstInQueue = new LinkedHashMap<>();
      boolean anyPassed = false;
      for (FrameworkState each :
          free.equals(Resources.NONE) ? List.<FrameworkState>of() : frameworks.values()) {
        Resources room = shares.allowed(each.queue, free);
        if (!room.equals(free)) {
          keptBack.add(id);
        }
        if (refused.contains(each) || !each.wants(machine, room, now)) {
          continue;
        }
        if (passed.containsEntry(id, each)) {
          anyPassed = true;
        } else {
          firstInQueue.merge(
              each.queue,
              each,
              (one, other) -> hasMore(one.use(), other.use(), shares) ? other : one);
        }
      }
      if (firstInQueue.isEmpty()) {
        return anyPassed;
      }
      rivals = rivals != null ? rivals : submitted.bids(shares);
      FrameworkState winner = whoseTurn(firstInQueue, rivals, free, shares);
      if (winner == null) {
        submitted.startOne();
        rivals = hearEvents(shares) ? null : Map.of();
      } else if (submitted.holdForOneThatWins(
          bid -> whoseTurn(Map.of(winner.queue, winner), bid, free, shares) == null)) {
        rivals = null;
      } else if (!book.make(winner, machine, shares.allowed(winner.queue, free), shares)) {
        refused.add(winner);
      } else if (!requireNonNull(rivals).isEmpty()) {
        rivals = null;
      }
    }
    return false;
  }

  private static boolean hasMore(Resources one, Resources other, QueueShares shares) {
    Resources capacity = shares.guarantee("root");
    return Amounts.dominantShare(one, capacity) > Amounts.dominantShare(other, capacity);
  }

  /** Null for submitted work. Within a queue, that counts as one more framework. */
  private @Nullable FrameworkState whoseTurn(
      Map<String, FrameworkState> firstInQueue,
      Map<String, Resources> rivals,
      Resources free,
      QueueShares shares) {
    Map<String, Resources> bids = new LinkedHashMap<>(rivals);
    firstInQueue.forEach((queue, framework) -> bids.putIfAbsent(queue, framework.bidFor(free)));
    String queue = shares.next(bids);
    FrameworkState framework = firstInQueue.get(queue);
    if (framework == null || !rivals.containsKey(queue)) {
      return framework;
    }
    Resources ofSubmitted =
        frameworks.values().stream()
            .filter(each -> each.queue.equals(queue))
            .map(FrameworkState::use)
            .reduce(shares.use(queue), Resources::minus);
    return hasMore(ofSubmitted, framework.use(), shares) ? framework : null;
  }

  /**
   * A framework that got no offer takes those of borrowers, but only as far as its guarantee goes,
   * so that none is taken back.
   */
  private void takeBackGuarantee(
      FrameworkState framework, List<Offer> earlier, QueueShares shares, Instant now) {
    for (Offer offer :
        framework.offers.isEmpty() && framework.takesOffers() ? earlier : List.<Offer>of()) {
      String id = offer.machine().id();
      Resources room =
          shares.owed(
              framework.queue,
              shares.allowed(framework.queue, offer.resources()),
              offer.owner.queue);
      if (!room.equals(Resources.NONE)
          && book.all().contains(offer)
          && !passed.containsEntry(id, framework)
          && cluster
              .machine(id)
              .filter(machine -> framework.wants(machine, room, now))
              .isPresent()) {
        book.rescind(offer, shares);
        if (!book.make(framework, cluster.machine(id).orElseThrow(), room, shares)) {
          passed.put(id, framework);
        }
      }
    }
  }

  private void expire(Instant now) {
    for (Offer offer :
        book.all().stream().takeWhile(each -> !each.expiry().isAfter(now)).toList()) {
      book.rescind(offer);
      offer.owner.slow = true;
      passedUp(offer, USUAL_PAUSE);
    }
    Map<Instant, Set<String>> ended = pauseEnds.headMap(now, true);
    ended.values().forEach(due::addAll);
    ended.clear();
  }

  /** Says whether anything has started, and counts that in some shares. */
  @CanIgnoreReturnValue
  private boolean hearEvents(@Nullable QueueShares shares) {
    boolean started = false;
    for (Event event : events.take()) {
      Container run = event.container().orElse(null);
      if (run != null && event.kind() == Event.Kind.STARTED) {
        started = true;
        passed.removeAll(run.machineId());
        if (shares != null) {
          shares.add(run.request().terms().orElseThrow().queue(), run.request().resources(), 1);
        }
      }
      FrameworkState owner =
          event.work().flatMap(Work::application).map(frameworks::get).orElse(null);
      if (owner != null) {
        owner.setTask(
            event.subject(),
            cluster
                .container(event.subject())
                .filter(each -> each.state() == ContainerState.RUNNING)
                .map(each -> each.request().resources())
                .orElse(null));
        book.tell(owner, framework -> framework.onEvent(event));
      }
    }
    return started;
  }

  private void follow() {
    for (Change change : changes.take()) {
      if (change instanceof Change.OfMachine each) {
        machineChanged(each.after().or(each::before).orElseThrow().id());
      } else if (change instanceof Change.OfContainer each) {
        each.before().ifPresent(before -> roomFreed(before.machineId()));
        each.before()
            .filter(before -> before.state() == ContainerState.RUNNING)
            .ifPresent(ended -> submitted.tryAllAgain());
        each.after()
            .filter(after -> after.state() == ContainerState.RUNNING)
            .ifPresent(after -> rescindIfSpoilt(after.machineId()));
      }
    }
    if (stirred || !queues.equals(control.queues())) {
      stirred = false;
      queues = control.queues();
      cluster.machines(Selector.ALL).forEach(machine -> due.add(machine.id()));
    }
  }

  private void roomFreed(String machine) {
    due.add(machine);
    due.addAll(keptBack);
    keptBack.clear();
  }

  private void machineChanged(String id) {
    roomFreed(id);
    submitted.tryAllAgain();
    frameworks.values().forEach(each -> each.pauses.remove(id));
    passed.removeAll(id);
    rescindIfSpoilt(id);
  }

  private void rescindIfSpoilt(String id) {
    for (Offer offer : book.on(id)) {
      if (!book.isHeld(offer)
          || cluster
              .machine(id)
              .filter(each -> !each.cordoned() && !each.overcommitted())
              .isEmpty()) {
        book.rescind(offer);
      }
    }
  }

  Optional<Instant> nextWake() {
    if (closed) {
      return Optional.empty();
    }
    if (stirred
        || !changes.isEmpty()
        || !events.isEmpty()
        || book.anyUntold()
        || (!bookedBefore.isEmpty() && !submitted.bookedMachines().containsAll(bookedBefore))) {
      return Optional.of(now());
    }
    return Stream.of(
            scheduler.nextWake().orElse(Instant.MAX),
            book.all().isEmpty() ? Instant.MAX : book.all().iterator().next().expiry(),
            pauseEnds.isEmpty() ? Instant.MAX : pauseEnds.firstKey(),
            gathering.nextDue())
        .filter(time -> !time.equals(Instant.MAX))
        .min(Comparator.naturalOrder());
  }

  void close() {
    if (!closed) {
      closed = true;
      subscriptions.forEach(Subscription::close);
      List.copyOf(frameworks.values()).forEach(this::unregister);
    }
  }
}
