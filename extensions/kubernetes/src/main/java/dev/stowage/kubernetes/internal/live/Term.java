package dev.stowage.kubernetes.internal.live;

import static java.time.Duration.ofSeconds;

import com.google.common.collect.Maps;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.kubernetes.internal.control.Calls;
import dev.stowage.kubernetes.internal.control.Controller;
import dev.stowage.kubernetes.internal.control.Observation;
import dev.stowage.kubernetes.internal.gangs.PodGroupApi;
import dev.stowage.scheduler.QueueSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One time as the leader: watches afresh, and drives a new controller on the calling thread. */
final class Term {
  private static final Duration WATCH_TIME = ofSeconds(40);
  private static final Duration COUNT_EVERY = ofSeconds(2);

  /** How long everything waits for a kind that only some pods need. */
  private static final Duration PATIENCE = ofSeconds(10);

  private static final long LONGEST_SLEEP_MILLIS = 100;

  private final ApiServer api;
  private final Setup setup;
  private final Metrics metrics;
  private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
  private final Set<Resource> blindTo = new HashSet<>();
  private final Map<Resource, Instant> giveUpAt = new HashMap<>();
  private final Set<Resource> doneWithout = new HashSet<>();
  private final Sight sight;
  private List<QueueSpec> queues = List.of();
  private final Map<Resource, String> complaints = new HashMap<>();

  /** The latest of each object, until everything is in sight for the first time. */
  private final Map<String, Observation> backlog = new LinkedHashMap<>();

  private @Nullable Controller controller;
  private Instant nextCount = Instant.MIN;

  Term(ApiServer api, Setup setup, Sight sight, Metrics metrics) {
    this.sight = sight;
    this.api = api;
    this.setup = setup;
    this.metrics = metrics;
  }

  /** Runs an action on the controller's thread. */
  void execute(Runnable action) {
    inbox.add(action);
  }

  void run(Calls calls, Threads threads, BooleanSupplier goingOn) throws InterruptedException {
    List<Thread> watches = watchAll(threads);
    try {
      while (goingOn.getAsBoolean()) {
        metrics.beat();
        takeNews();
        doWithoutWhatIsOverdue();
        if (blindTo.isEmpty()) {
          step(calls);
        }
      }
    } finally {
      watches.forEach(Thread::interrupt);
      metrics.setInSight(false);
      metrics.setWaiting(Map.of());
    }
  }

  private List<Thread> watchAll(Threads threads) {
    List<Thread> watches = new ArrayList<>();
    if (!sight.storage()) {
      observe(
          "storage",
          new Observation.OfStorageSight(
              "needs permissions that the scheduler lacks; its log names them"));
    }
    // Those that have succeeded still count towards their gangs.
    watches.add(
        new Follower(Resource.PODS, Observations::ofPod).start(threads, "status.phase!=Failed"));
    watches.add(
        new Follower(Resource.NODES, (name, node) -> Observations.ofNode(name, node, setup.log()))
            .start(threads, ""));
    watches.add(new Follower(Resource.NAMESPACES, Observations::ofNamespace).start(threads, ""));
    for (Resource each : sight.storage() ? Resource.STORAGE : List.<Resource>of()) {
      watches.add(
          new Follower(
                  each,
                  (key, object) ->
                      Observations.ofStorage(each.identityOf(key), object, setup.log()))
              .start(threads, ""));
    }
    sight.podGroups().forEach(each -> watches.add(new PodGroupFollower(each).start(threads, "")));
    return watches;
  }

  private void takeNews() throws InterruptedException {
    Instant now = Instant.now();
    Instant wake = now.plusMillis(LONGEST_SLEEP_MILLIS);
    if (controller != null && blindTo.isEmpty()) {
      wake = Collections.min(List.of(wake, controller.nextWake()));
    }
    Runnable first =
        inbox.poll(
            Duration.between(now, wake).toMillis() + (wake.isAfter(now) ? 1 : 0),
            TimeUnit.MILLISECONDS);
    if (first != null) {
      List<Runnable> news = new ArrayList<>(List.of(first));
      inbox.drainTo(news);
      news.forEach(Runnable::run);
    }
  }

  private void step(Calls calls) {
    if (controller == null) {
      controller = begin(calls);
    }
    List<QueueSpec> latest = setup.queues().get();
    if (!latest.equals(queues)) {
      queues = latest;
      controller.reconfigure(latest);
    }
    controller.step();
    if (setup.address() != null && Instant.now().isAfter(nextCount)) {
      nextCount = Instant.now().plus(COUNT_EVERY);
      metrics.setWaiting(controller.waitingByCode());
    }
  }

  /** The cluster starts with its machines, since policies are told of those when they are made. */
  private Controller begin(Calls calls) {
    List<Machine> machines = new ArrayList<>();
    for (Observation each : backlog.values()) {
      if (each instanceof Observation.OfNode node && node.machine() != null) {
        machines.add(node.machine());
      }
    }
    Cluster cluster = setup.clusters().get().machines(machines).build();
    queues = setup.queues().get();
    Controller fresh =
        new Controller(setup.rules().withQueues(queues), cluster, InstantSource.system(), calls);
    backlog.values().forEach(fresh::observe);
    backlog.clear();
    setup
        .log()
        .accept(
            "scheduling for "
                + setup.rules().schedulerName()
                + " on "
                + machines.size()
                + " nodes, by the policy "
                + setup.rules().policy());
    return fresh;
  }

  private void observe(String key, Observation observation) {
    if (controller == null) {
      backlog.put(key, observation);
    } else {
      controller.observe(observation);
    }
  }

  private void setSight(Resource resource, @Nullable String complaint) {
    if (complaint == null) {
      blindTo.remove(resource);
      giveUpAt.remove(resource);
      if (doneWithout.remove(resource)) {
        tellOfStorage();
      }
      if (complaints.remove(resource) != null) {
        setup.log().accept("watching " + resource + " again");
      }
    } else if (!doneWithout.contains(resource)) {
      blindTo.add(resource);
      if (!Resource.ESSENTIAL.contains(resource)) {
        giveUpAt.putIfAbsent(resource, Instant.now().plus(PATIENCE));
      }
      if (!complaint.equals(complaints.put(resource, complaint))) {
        setup.log().accept("pausing, as " + resource + " cannot be watched: " + complaint);
      }
    }
    metrics.setInSight(blindTo.isEmpty());
  }

  /** Pods with volumes then wait, and gangs go by the PodGroups as they were last seen. */
  private void doWithoutWhatIsOverdue() {
    for (Resource resource :
        List.copyOf(Maps.filterValues(giveUpAt, Instant.now()::isAfter).keySet())) {
      if (Resource.ESSENTIAL.stream().noneMatch(blindTo::contains)) {
        giveUpAt.remove(resource);
        blindTo.remove(resource);
        doneWithout.add(resource);
        tellOfStorage();
        setup.log().accept("going on without " + resource);
        metrics.setInSight(blindTo.isEmpty());
      }
    }
  }

  private void tellOfStorage() {
    if (sight.storage()) {
      observe(
          "storage",
          new Observation.OfStorageSight(
              Resource.STORAGE.stream()
                  .filter(doneWithout::contains)
                  .findFirst()
                  .map(each -> "cannot be judged, as " + each + " cannot be watched")
                  .orElse(null)));
    }
  }

  /** Passes what one watch sees to the controller's thread. */
  private class Follower implements Watch.Listener {
    final Resource resource;
    private final BiFunction<String, @Nullable JsonNode, Observation> translation;

    Follower(Resource resource, BiFunction<String, @Nullable JsonNode, Observation> translation) {
      this.resource = resource;
      this.translation = translation;
    }

    Thread start(Threads threads, String fieldSelector) {
      blindTo.add(resource);
      return threads.start(
          "watch-" + resource, new Watch(api, resource, fieldSelector, WATCH_TIME, this)::follow);
    }

    void tell(String key, Observation observation) {
      execute(() -> observe(resource + "/" + key, observation));
    }

    @Override
    public void seen(String key, @Nullable JsonNode object) {
      tell(key, translation.apply(key, object));
    }

    @Override
    public void inSight() {
      execute(() -> setSight(resource, null));
    }

    @Override
    public void outOfSight(String cause) {
      execute(() -> setSight(resource, cause));
    }

    @Override
    public boolean notServed() {
      boolean optional = !resource.group().isEmpty();
      if (optional) {
        execute(() -> setSight(resource, null));
      }
      return optional;
    }
  }

  /** Its kind is a custom one, which may be installed or removed at any time. */
  private final class PodGroupFollower extends Follower {
    private final PodGroupApi kind;

    PodGroupFollower(PodGroupApi kind) {
      super(
          Resource.of(kind),
          (gang, group) ->
              new Observation.OfPodGroup(
                  kind, gang, group == null ? null : PodGroupApi.sizeOf(group)));
      this.kind = kind;
    }

    @Override
    public void inSight() {
      tell("", new Observation.OfPodGroupApi(kind, true));
      super.inSight();
    }

    @Override
    public boolean notServed() {
      tell("", new Observation.OfPodGroupApi(kind, false));
      return super.notServed();
    }
  }
}
