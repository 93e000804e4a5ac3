package dev.stowage.simulator;

import static java.util.Objects.requireNonNull;

import dev.stowage.core.Container;
import dev.stowage.offers.Offers;
import dev.stowage.scheduler.Event;
import dev.stowage.scheduler.Figures;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkStatus;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Each leaf queue is a framework, whose work starts through offers, except for its gangs. */
final class OfferDispatch implements Dispatch {
  private static final String CODE = "no-offer";

  private final Direct direct;
  private final Scheduler scheduler;
  private final Offers offers;
  private final QueueShares queues;
  private final Waits waits;
  private final Map<String, QueueFramework> frameworks = new LinkedHashMap<>();

  OfferDispatch(Scheduler scheduler, Timeline time, LateRejections rejections) {
    this.scheduler = scheduler;
    direct = new Direct(scheduler);
    offers = Offers.builder(scheduler).build();
    queues = scheduler.control().shares();
    waits = new Waits(time);
    queues
        .leaves()
        .forEach(
            leaf ->
                frameworks.put(
                    leaf,
                    new QueueFramework(offers, leaf, scheduler.control().policy(), rejections)));
    scheduler.control().subscribe(this::hear);
  }

  private void hear(Event event) {
    waits.hear(event);
    if (event.kind().endsWork() || event.kind() == Event.Kind.EVICTED) {
      frameworks.values().forEach(QueueFramework::somethingEnded);
    }
  }

  @Override
  public Optional<Rejection> submit(Work work) {
    if (work.deadline().isPresent() || work.window().isPresent()) {
      return Optional.of(
          new Refused(
              "unsupported", work.name(), work.name() + ": offers keep no deadline and no window"));
    }
    String leaf;
    try {
      leaf = queues.leafFor(work.queue().orElse(null));
    } catch (IllegalArgumentException unknown) {
      return Optional.of(
          new Refused("unknown-queue", work.name(), work.name() + ": " + unknown.getMessage()));
    }
    waits.begin(work.name(), leaf);
    if (work.gang().isPresent()) {
      // Offers gather room on one machine, and only the scheduler does so on several.
      Optional<Rejection> rejection = direct.submit(work);
      rejection.ifPresent(unused -> waits.drop(work.name()));
      return rejection;
    }
    requireNonNull(frameworks.get(leaf)).add(work);
    return Optional.empty();
  }

  @Override
  public void finish(Container run) {
    direct.finish(run);
  }

  @Override
  public void cancel(String name) {
    waits.drop(name);
    direct.cancel(name);
  }

  @Override
  public Optional<WorkStatus.Wait> waitOf(String name) {
    return direct
        .waitOf(name)
        .or(() -> Optional.of(waits.outside(name, CODE, "no offer could take it")));
  }

  @Override
  public void schedule() {
    scheduler.schedule(0);
    do {
      frameworks.values().forEach(QueueFramework::revive);
      settle();
    } while (frameworks.values().stream().anyMatch(QueueFramework::needsOffers));
  }

  private void settle() {
    Instant now = scheduler.control().clock().instant();
    do {
      offers.allocate();
    } while (offers.nextWake().filter(wake -> !wake.isAfter(now)).isPresent());
  }

  @Override
  public Optional<Instant> nextWake() {
    return offers.nextWake();
  }

  @Override
  public void subscribe(BiConsumer<Scheduler, Event> listener) {
    direct.subscribe(listener);
  }

  @Override
  public Figures figures() {
    return new CombinedFigures(
        List.of(scheduler.figures()), scheduler.control().queues(), waits, CODE);
  }
}
