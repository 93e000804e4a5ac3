package dev.stowage.offers;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.stowage.core.Cluster;
import dev.stowage.core.Container;
import dev.stowage.core.MachineStatus;
import dev.stowage.core.Request;
import dev.stowage.core.Toleration;
import dev.stowage.scheduler.Control;
import dev.stowage.scheduler.QueueShares;
import dev.stowage.scheduler.Scheduler;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.GpuRequest;
import dev.stowage.spi.MachineView;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The outstanding offers. Each is a hold in the ledger, so that nothing else takes its room. */
final class OfferBook {
  private static final String LABEL = "stowage.dev/offer";

  private record News(FrameworkState owner, Consumer<Framework> call) {}

  private final Deque<News> untold = new ArrayDeque<>();
  private final Cluster cluster;
  private final Control control;
  private final Duration timeout;

  /** Oldest first, which is also the order of their expiry. */
  private final Set<Offer> all = new LinkedHashSet<>();

  private final SetMultimap<String, Offer> byMachine = LinkedHashMultimap.create();
  private final ListMultimap<FrameworkState, Offer> fresh = LinkedListMultimap.create();
  private long lastId;

  OfferBook(Scheduler scheduler, Duration timeout) {
    cluster = scheduler.cluster();
    control = scheduler.control();
    this.timeout = timeout;
    for (Container each : cluster.snapshot().containers()) {
      if (each.request().labels().containsKey(LABEL)) {
        cluster.release(each.name());
      }
    }
  }

  Set<Offer> all() {
    return all;
  }

  List<Offer> on(String machine) {
    return List.copyOf(byMachine.get(machine));
  }

  /** A share of a GPU cannot be held as part of an offer, so only one offer at a time has any. */
  Resources freeOn(MachineStatus machine) {
    Resources free = Amounts.atLeastZero(machine.free());
    return byMachine.containsKey(machine.id())
        ? free.with(Resources.GPU, (long) GpuRequest.WHOLE * idleGpus(machine))
        : free;
  }

  private static int idleGpus(MachineView machine) {
    return (int)
        IntStream.range(0, machine.gpuCount())
            .filter(i -> machine.freeMilliGpu(i) == GpuRequest.WHOLE)
            .count();
  }

  /**
   * As one of the framework's tasks, so that what keeps its queue off a machine keeps this off too.
   */
  Request holdFor(FrameworkState owner, Resources amounts, GpuRequest gpus) {
    Request request =
        Request.builder(LABEL + "-" + ++lastId, amounts.with(Resources.GPU, 0))
            .gpus(gpus)
            .label(LABEL, "")
            .tolerate(Toleration.ALL)
            .build();
    return control.requestOf(Work.builder(request).queue(owner.queue).build()).withTerms(null);
  }

  /** False if the machine takes nothing more of this framework. */
  boolean make(FrameworkState owner, MachineStatus machine, Resources amounts, QueueShares shares) {
    int gpus = (int) Math.min(idleGpus(machine), amounts.milliGpu() / GpuRequest.WHOLE);
    Request hold = holdFor(owner, amounts, GpuRequest.whole(gpus));
    if (!cluster.holdOn(hold, machine.id()).isAccepted()) {
      return false;
    }
    Offer offer =
        new Offer(
            lastId,
            owner,
            machine.machine(),
            amounts,
            control.clock().instant().plus(timeout),
            hold);
    all.add(offer);
    byMachine.put(machine.id(), offer);
    owner.offers.add(offer);
    owner.offered = owner.offered.plus(amounts);
    shares.add(owner.queue, amounts, 0);
    fresh.put(owner, offer);
    return true;
  }

  void tell(FrameworkState owner, Consumer<Framework> call) {
    untold.add(new News(owner, call));
  }

  boolean anyUntold() {
    return !untold.isEmpty();
  }

  @Nullable Runnable nextNews() {
    News next = untold.poll();
    return next == null ? null : () -> next.call.accept(next.owner.framework);
  }

  void forgetNewsFor(FrameworkState owner) {
    untold.removeIf(news -> news.owner.equals(owner));
  }

  void tellOfFresh() {
    Multimaps.asMap(fresh)
        .forEach(
            (owner, made) -> {
              List<Offer> offers = List.copyOf(made);
              tell(owner, framework -> framework.offered(offers));
            });
    fresh.clear();
  }

  /** Its machine may have gone, and the hold with it. */
  void release(Offer offer) {
    cluster.release(offer.hold.name());
  }

  boolean holdAgain(Offer offer) {
    return cluster.holdOn(offer.hold, offer.machine().id()).isAccepted();
  }

  boolean isHeld(Offer offer) {
    return cluster
        .container(offer.hold.name())
        .filter(hold -> hold.state().takesRoom())
        .isPresent();
  }

  /** For one whose hold is released. */
  void forget(Offer offer) {
    all.remove(offer);
    byMachine.remove(offer.machine().id(), offer);
    offer.owner.offers.remove(offer);
    offer.owner.offered = offer.owner.offered.minus(offer.resources());
  }

  void rescind(Offer offer) {
    release(offer);
    forget(offer);
    if (!fresh.remove(offer.owner, offer)) {
      tell(offer.owner, framework -> framework.rescinded(offer));
    }
  }

  void rescind(Offer offer, QueueShares shares) {
    rescind(offer);
    shares.add(offer.owner.queue, Resources.NONE.minus(offer.resources()), 0);
  }
}
