package dev.stowage.simulator;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.stowage.core.RequestShape;
import dev.stowage.offers.Framework;
import dev.stowage.offers.Offer;
import dev.stowage.offers.Offers;
import dev.stowage.offers.Registration;
import dev.stowage.scheduler.Application;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.spi.Resources;
import dev.stowage.spi.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** A leaf queue as a framework. It takes what fits from its offers, by priority and then by age. */
final class QueueFramework implements Framework {
  /** An offer that grows is made again all the same, and it revives when it has more to place. */
  private static final Duration UNTIL_REVIVED = Duration.ofDays(366);

  /** The codes of the rejections that pass as other work comes and goes. */
  private static final Set<String> PASSING =
      Set.of(
          "no-room", "ceiling", "max-running", "protected-limit", "masters-share", "beyond-offer");

  private record Job(long arrival, Work work) {
    static final Comparator<Job> ORDER =
        comparingInt((Job job) -> -job.work.priority()).thenComparingLong(Job::arrival);

    /** What one refusal stands for. */
    RequestShape kind() {
      return work.request().shape();
    }
  }

  private final Registration registration;
  private final String policy;
  private final Dispatch.LateRejections rejections;
  private final Map<RequestShape, NavigableSet<Job>> waiting = new LinkedHashMap<>();
  private long arrivals;
  private boolean needsOffers;

  QueueFramework(Offers offers, String queue, String policy, Dispatch.LateRejections rejections) {
    this.policy = policy;
    this.rejections = rejections;
    registration = offers.register(Application.of("framework " + queue, queue), this);
    registration.suppress();
  }

  void add(Work work) {
    Job job = new Job(arrivals++, work);
    needsOffers |= !waiting.containsKey(job.kind());
    waiting.computeIfAbsent(job.kind(), unused -> new TreeSet<>(Job.ORDER)).add(job);
  }

  /**
   * More room on one machine is offered unasked, but an affinity or a cap may need what it has
   * declined.
   */
  void somethingEnded() {
    needsOffers |= !waiting.isEmpty();
  }

  boolean needsOffers() {
    return needsOffers && !waiting.isEmpty();
  }

  void revive() {
    if (needsOffers()) {
      askForEnough();
      registration.revive();
    }
    needsOffers = false;
  }

  /** With a least size, room is gathered for it if other queues' small tasks keep taking it. */
  private void askForEnough() {
    waiting.values().stream()
        .map(jobs -> jobs.first().work.request().resources())
        .reduce(QueueFramework::leastOf)
        .ifPresent(least -> registration.filter(Selector.ALL, least));
  }

  private static Resources leastOf(Resources one, Resources other) {
    Resources least = Resources.NONE;
    for (String name : one.names()) {
      least = least.with(name, Math.min(one.get(name), other.get(name)));
    }
    return least;
  }

  @Override
  public void offered(List<Offer> made) {
    List<Offer> offers = registration.offers();
    List<Job> candidates = candidatesFor(offers);
    Map<Work, String> plan =
        registration.plan(offers, candidates.stream().map(Job::work).toList(), policy);
    List<Job> planned = candidates.stream().filter(job -> plan.containsKey(job.work)).toList();
    if (registration.accept(offers, plan, UNTIL_REVIVED).isEmpty()) {
      planned.forEach(this::remove);
    } else {
      acceptOne(offers, planned, plan);
    }
    if (waiting.isEmpty()) {
      registration.suppress();
    }
    askForEnough();
  }

  /** To find which job a rejection was for. */
  private void acceptOne(List<Offer> offers, List<Job> planned, Map<Work, String> plan) {
    for (Job job : planned) {
      Map<Work, String> own = Map.of(job.work, requireNonNull(plan.get(job.work)));
      Rejection rejection = registration.accept(offers, own, Duration.ZERO).orElse(null);
      if (rejection == null || !PASSING.contains(rejection.code())) {
        remove(job);
        needsOffers = true;
        if (rejection == null) {
          return;
        }
        rejections.rejected(job.work.name(), rejection);
      }
    }
    offers.forEach(offer -> registration.decline(offer, UNTIL_REVIVED));
  }

  /** Of each kind, no more than the offers could hold. */
  private List<Job> candidatesFor(List<Offer> offers) {
    List<Job> candidates = new ArrayList<>();
    for (NavigableSet<Job> jobs : waiting.values()) {
      Resources size = jobs.first().work.request().resources();
      long most = 0;
      for (Offer offer : offers) {
        most +=
            size.names().stream()
                .mapToLong(name -> offer.resources().get(name) / size.get(name))
                .min()
                .orElse(jobs.size());
      }
      jobs.stream().limit(most).forEach(candidates::add);
    }
    candidates.sort(Job.ORDER);
    return candidates;
  }

  private void remove(Job job) {
    waiting.computeIfPresent(
        job.kind(), (kind, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
  }
}
