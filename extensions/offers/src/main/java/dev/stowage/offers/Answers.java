package dev.stowage.offers;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** One framework's calls. */
final class Answers implements Registration {
  private record Refused(String code, String subject, String message) implements Rejection {}

  private final Allocator allocator;
  private final OfferBook book;
  private final FrameworkState framework;

  Answers(Allocator allocator, FrameworkState framework) {
    this.allocator = allocator;
    this.framework = framework;
    book = allocator.book;
  }

  private <T> T ask(Supplier<T> call) {
    synchronized (allocator) {
      checkState(!framework.closed, "the framework %s is closed", framework.id);
      return call.get();
    }
  }

  private void run(Runnable call) {
    synchronized (allocator) {
      checkState(!framework.closed, "the framework %s is closed", framework.id);
      call.run();
    }
  }

  @Override
  public List<Offer> offers() {
    return ask(() -> List.copyOf(framework.offers));
  }

  private boolean isValid(Offer offer) {
    return framework.offers.contains(offer)
        && offer.expiry().isAfter(allocator.now())
        && book.isHeld(offer);
  }

  @Override
  public Optional<Rejection> accept(
      List<Offer> offers, Map<Work, String> machineIds, Duration pause) {
    checkArgument(!pause.isNegative(), "a pause cannot be negative");
    return ask(() -> launch(offers.stream().distinct().toList(), machineIds, pause));
  }

  private Optional<Rejection> launch(
      List<Offer> offers, Map<Work, String> machineIds, Duration pause) {
    for (Offer offer : offers) {
      if (!isValid(offer)) {
        return Optional.of(
            new Refused(
                "stale-offer",
                framework.id,
                offer + " has been used or rescinded, or is another's"));
      }
    }
    Map<String, Resources> left = TaskPlanner.roomByMachine(offers);
    Map<Work, String> tasks = new LinkedHashMap<>();
    for (Map.Entry<Work, String> each : machineIds.entrySet()) {
      Resources amounts =
          allocator.scheduler.cluster().asBooked(each.getKey().request()).resources();
      Resources rest = left.computeIfPresent(each.getValue(), (id, room) -> room.minus(amounts));
      if (rest == null || rest.anyNegative()) {
        String name = each.getKey().name();
        String cause =
            rest == null
                ? "none of the offers is of " + each.getValue()
                : "it needs "
                    + amounts
                    + ", and the offers of "
                    + each.getValue()
                    + " have "
                    + rest.plus(amounts)
                    + " left";
        return Optional.of(new Refused("beyond-offer", name, name + ": " + cause));
      }
      tasks.put(framework.asTask(each.getKey()), each.getValue());
    }
    List<Rejection> rejections = new ArrayList<>();
    allocator
        .scheduler
        .control()
        .inOneCommit(() -> start(offers, tasks).ifPresent(rejections::add));
    if (!rejections.isEmpty()) {
      return Optional.of(rejections.get(0));
    }
    Set<String> used = Set.copyOf(tasks.values());
    for (Offer offer : offers) {
      String id = offer.machine().id();
      answered(offer);
      if (used.contains(id)) {
        allocator.left(framework, id, requireNonNull(left.get(id)), pause);
      } else {
        allocator.passedUp(offer, pause);
      }
    }
    if (!tasks.isEmpty()) {
      allocator.gathering.reset(framework);
    }
    return Optional.empty();
  }

  /** Unless the tasks start, the offers are held again. */
  private Optional<Rejection> start(List<Offer> offers, Map<Work, String> tasks) {
    offers.forEach(book::release);
    boolean started = false;
    try {
      Optional<Rejection> rejection =
          tasks.isEmpty() ? Optional.empty() : allocator.scheduler.control().start(tasks);
      started = rejection.isEmpty();
      return rejection;
    } finally {
      if (!started) {
        offers.stream().filter(offer -> !book.holdAgain(offer)).toList().forEach(book::rescind);
      }
    }
  }

  private void answered(Offer offer) {
    book.forget(offer);
    if (framework.slow) {
      framework.slow = false;
      allocator.lookEverywhere();
    }
  }

  @Override
  public Map<Work, String> plan(List<Offer> offers, List<Work> tasks, String policy) {
    return ask(
        () ->
            TaskPlanner.plan(
                allocator.scheduler,
                framework,
                offers.stream().filter(this::isValid).toList(),
                tasks,
                policy));
  }

  @Override
  public void decline(Offer offer, Duration pause) {
    checkArgument(!pause.isNegative(), "a pause cannot be negative");
    run(
        () -> {
          if (isValid(offer)) {
            book.release(offer);
            answered(offer);
            allocator.passedUp(offer, pause);
          }
        });
  }

  @Override
  public void filter(Selector machines, Resources leastSize) {
    checkArgument(!leastSize.anyNegative(), "a least size cannot be negative");
    run(
        () -> {
          if (!machines.equals(framework.machines) || !leastSize.equals(framework.leastSize)) {
            framework.machines = machines;
            framework.leastSize = leastSize;
            allocator.gathering.reset(framework);
            allocator.lookEverywhere();
          }
        });
  }

  @Override
  public void suppress() {
    run(
        () -> {
          framework.suppressed = true;
          allocator.gathering.reset(framework);
        });
  }

  @Override
  public void revive() {
    run(
        () -> {
          framework.suppressed = false;
          framework.pauses.clear();
          allocator.lookEverywhere();
        });
  }

  @Override
  public void close() {
    synchronized (allocator) {
      if (!framework.closed) {
        allocator.unregister(framework);
        allocator.scheduler.unregister(framework.id);
      }
    }
  }
}
