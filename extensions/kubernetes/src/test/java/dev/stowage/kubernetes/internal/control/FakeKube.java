package dev.stowage.kubernetes.internal.control;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.stowage.core.Cluster;
import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.kubernetes.internal.translate.Identity;
import dev.stowage.kubernetes.internal.translate.Keys;
import dev.stowage.kubernetes.internal.translate.Mount;
import dev.stowage.kubernetes.internal.volumes.ClaimPlan;
import dev.stowage.spi.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** An API server in memory and a controller on it. The test says when each message arrives. */
final class FakeKube implements Calls {
  static final Duration SETTLE = ofSeconds(5);
  static final Duration VOLUME_TIMEOUT = ofSeconds(60);

  static final class Pod {
    final String name;
    final String uid;
    final Map<String, String> labels = new TreeMap<>();
    int cpus;
    long memory;
    int priority;
    boolean mayPreempt = true;
    String scheduler = "stowage";
    String node = "";
    String told = "";
    String nominated = "";
    final List<Mount> mounts = new ArrayList<>();
    UnaryOperator<Request.Builder> rules = request -> request;
    boolean guarded;
    boolean readable = true;
    Instant deadline;
    int version;

    Pod(String name, String uid) {
      this.name = name;
      this.uid = uid;
    }

    Pod inGang(String gang, int size) {
      labels.putAll(Map.of(Keys.GANG, gang, Keys.GANG_SIZE, Integer.toString(size)));
      return this;
    }

    @CanIgnoreReturnValue
    Pod withClaim(String claim) {
      mounts.add(new Mount.OfClaim("ns/" + claim, null));
      return this;
    }
  }

  record Call(String verb, String pod, Supplier<Reply> effect, Consumer<Reply> then) {
    @CanIgnoreReturnValue
    Reply land() {
      return effect.get();
    }
  }

  final Map<String, Integer> nodes = new TreeMap<>();
  final Map<String, Pod> pods = new TreeMap<>();
  final Deque<Observation> unseen = new ArrayDeque<>();
  final List<Call> unanswered = new ArrayList<>();
  final List<String> writes = new ArrayList<>();
  final List<String> notes = new ArrayList<>();
  final FakeStorage storage = new FakeStorage(unseen::add);

  Instant now = Instant.EPOCH;
  Cluster cluster;
  Controller controller;
  private int uids;

  FakeKube() {
    restart();
  }

  /** A new leader, which has listed everything. */
  void restart() {
    unseen.clear();
    unanswered.clear();
    cluster = Cluster.of(List.of());
    controller =
        new Controller(
            new Rules("stowage", "binpack", List.of(), true, VOLUME_TIMEOUT),
            cluster,
            () -> now,
            this);
    controller.observe(new Observation.OfNamespace("ns", Map.of()));
    Map.copyOf(nodes).forEach(this::putNode);
    pods.values().forEach(pod -> unseen.add(observed(pod)));
    storage.tellAll();
    seeAll();
  }

  void putNode(String name, int cpus) {
    nodes.put(name, cpus);
    unseen.add(
        new Observation.OfNode(
            name,
            Machine.builder(name, Resources.ofUnits(cpus, 0))
                .label(Keys.HOSTNAME, name)
                .label(Keys.ZONE, name.substring(0, 1))
                .build()));
  }

  void deleteNode(String name) {
    nodes.remove(name);
    unseen.add(new Observation.OfNode(name, null));
  }

  Pod add(String name, int cpus) {
    return add(name, cpus, pod -> {});
  }

  Pod add(String name, int cpus, Consumer<Pod> details) {
    Pod pod = new Pod(name, "uid-" + ++uids);
    pod.cpus = cpus;
    details.accept(pod);
    pods.put(name, pod);
    changed(pod);
    return pod;
  }

  void changed(Pod pod) {
    pod.version++;
    unseen.add(observed(pod));
  }

  void delete(String name) {
    pods.remove(name);
    unseen.add(new Observation.OfPod("ns/" + name, null, null));
  }

  private static Observation observed(Pod pod) {
    Request request =
        pod.rules
            .apply(Request.builder("ns/" + pod.name, Resources.of(1000L * pod.cpus, pod.memory)))
            .labels(pod.labels)
            .label(Keys.NAMESPACE, "ns")
            .build();
    return new Observation.OfPod(
        request.name(),
        new SeenPod(
            new Identity("Pod", "ns", pod.name),
            pod.uid,
            Integer.toString(pod.version),
            Instant.EPOCH,
            pod.scheduler,
            pod.node,
            pod.priority,
            pod.mayPreempt,
            false,
            pod.readable ? request : null,
            null,
            pod.deadline,
            pod.told,
            pod.nominated,
            List.copyOf(pod.mounts)),
        null);
  }

  int free(String node) {
    return nodes.get(node)
        - pods.values().stream()
            .filter(pod -> pod.node.equals(node))
            .mapToInt(pod -> pod.cpus)
            .sum();
  }

  /** Its node, or else what it has been told. */
  String fate(String name) {
    Pod pod = pods.get(name);
    return pod.node.isEmpty() ? pod.told : pod.node;
  }

  void seeAll() {
    while (!unseen.isEmpty()) {
      controller.observe(unseen.remove());
    }
  }

  /** Lets the controller see all and act, and answers nothing. */
  void step() {
    seeAll();
    controller.step();
  }

  Call take(String verb, String pod) {
    Call call =
        unanswered.stream()
            .filter(each -> each.verb.equals(verb) && each.pod.equals(pod))
            .findFirst()
            .orElseThrow();
    unanswered.remove(call);
    return call;
  }

  /** Lets time pass, with every message arriving at once. */
  void pass(Duration time) {
    Instant end = now.plus(time);
    for (int steps = 0; ; steps++) {
      assertThat(steps).as("steps").isLessThan(50_000);
      step();
      boolean answered = !unanswered.isEmpty();
      while (!unanswered.isEmpty()) {
        Call call = unanswered.remove(0);
        call.then.accept(call.land());
      }
      if (!answered) {
        if (controller.nextWake().isAfter(end)) {
          now = end;
          return;
        }
        now = Collections.max(List.of(now, controller.nextWake()));
      }
    }
  }

  private void call(String verb, SeenPod seen, Consumer<Reply> then, Function<Pod, Reply> effect) {
    String name = seen.id().name();
    unanswered.add(
        new Call(
            verb,
            name,
            () -> {
              Pod pod = pods.get(name);
              return pod == null || !pod.uid.equals(seen.uid())
                  ? new Reply(Reply.Kind.GONE, "not found")
                  : effect.apply(pod);
            },
            then));
  }

  private Reply write(String verb, Pod pod) {
    assertThat(pod.scheduler).as("the scheduler of %s", pod.name).isEqualTo("stowage");
    writes.add(verb + " " + pod.name);
    changed(pod);
    return Reply.DONE;
  }

  @Override
  public void bind(SeenPod seen, String node, Consumer<Reply> then) {
    call(
        "bind",
        seen,
        then,
        pod -> {
          if (!pod.node.isEmpty()) {
            return new Reply(Reply.Kind.REFUSED, "already assigned");
          }
          pod.node = node;
          pod.told = "";
          assertThat(nodes.containsKey(node) ? free(node) : 0)
              .as("free on %s with %s", node, pod.name)
              .isNotNegative();
          if (!pod.mounts.isEmpty()) {
            storage.assertUsable(pod, pods.values());
          }
          return write("bind", pod);
        });
  }

  @Override
  public void findNode(SeenPod seen, Consumer<Reply> then) {
    call("get", seen, then, pod -> new Reply(Reply.Kind.DONE, pod.node));
  }

  @Override
  public void tryEviction(SeenPod seen, Consumer<Reply> then) {
    call(
        "try",
        seen,
        then,
        pod -> pod.guarded ? new Reply(Reply.Kind.REFUSED, "budget") : Reply.DONE);
  }

  @Override
  public void evict(SeenPod seen, Consumer<Reply> then) {
    call(
        "evict",
        seen,
        then,
        pod -> {
          assertThat(pod.guarded).as("%s was not tried first", pod.name).isFalse();
          assertThat(pod.node).as("the node of victim %s", pod.name).isNotEmpty();
          pod.deadline = requireNonNullElse(pod.deadline, now.plusSeconds(30));
          return write("evict", pod);
        });
  }

  @Override
  public Duration settleTime() {
    return SETTLE;
  }

  @Override
  public void askForVolume(ClaimPlan.Step step, String node, Consumer<Reply> then) {
    unanswered.add(
        new Call(
            "ask", step.claim().substring("ns/".length()), () -> storage.ask(step, node), then));
  }

  @Override
  public void markWaiting(SeenPod seen, Why why, String nominated, Consumer<Reply> then) {
    call(
        "mark",
        seen,
        then,
        pod -> {
          if (!seen.version().equals(Integer.toString(pod.version))) {
            return new Reply(Reply.Kind.REFUSED, "conflict");
          }
          pod.told = why.text();
          pod.nominated = nominated;
          return write("mark", pod);
        });
  }

  @Override
  public void note(SeenPod pod, Note note, String message) {
    notes.add(note + " " + pod.id().name());
  }
}
