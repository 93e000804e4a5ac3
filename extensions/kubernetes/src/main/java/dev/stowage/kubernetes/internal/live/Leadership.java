package dev.stowage.kubernetes.internal.live;

import dev.stowage.kubernetes.KubeException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes turns through a Lease. All times are this process's own. fabric8's elector compares another
 * host's clock with its own, and cannot say at the moment of a write whether it still leads.
 *
 * <p>A leader sends for two thirds of the lease from when it began its last renewal, and a write
 * lives for a third, so none is under way when another takes over. While writes are given longer,
 * so is the Lease.
 */
final class Leadership {
  static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** One unbroken time as the leader. Once it has lapsed it stays so. */
  static final class Tenure {
    private long until;

    private Tenure(long until) {
      this.until = until;
    }

    synchronized boolean holds() {
      return until - System.nanoTime() > 0;
    }

    private synchronized boolean moveEnd(long to) {
      boolean holds = holds();
      until = holds ? to : until;
      return holds;
    }
  }

  private final ApiServer api;
  private final String identity;
  private final String name;
  private final String leases;
  private final Duration duration;
  private final Duration timeout;
  private final WriteTimeout writes;
  private final Consumer<String> log;
  private volatile Tenure tenure = new Tenure(System.nanoTime());
  private volatile boolean inTouch;
  private String seenVersion = "";
  private long seenAt;
  private long seenSeconds;
  private String lastSaid = "";

  Leadership(ApiServer api, Setup setup, WriteTimeout writes, String namespace, String identity) {
    this.writes = writes;
    this.api = api;
    this.identity = identity;
    name = setup.rules().schedulerName();
    leases = "/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases";
    duration = setup.leaseDuration();
    timeout = writes.usual;
    seenSeconds = duration.toSeconds();
    log = setup.log();
  }

  Tenure tenure() {
    return tenure;
  }

  /** Whether the last attempt reached the Lease. */
  boolean isInTouch() {
    return inTouch;
  }

  /** Until the thread is interrupted. */
  void keep() throws InterruptedException {
    while (true) {
      try {
        attempt();
        inTouch = true;
      } catch (IOException e) {
        inTouch = false;
        if (!Thread.currentThread().isInterrupted()) {
          say("cannot take or renew the lease: " + e.getMessage());
        }
      }
      Thread.sleep(duration.toMillis() / 8);
    }
  }

  /**
   * The first attempt, which fails if the Lease can never be made, as when its namespace is
   * missing.
   */
  void begin() {
    try {
      attempt();
    } catch (IOException e) {
      if (e instanceof ApiServer.Refused refused && refused.code < 429) {
        throw new KubeException("cannot take the lease: " + e.getMessage());
      }
    }
  }

  private void attempt() throws IOException {
    long began = System.nanoTime();
    ApiServer.Response found = api.send("GET", leases + "/" + name, null, timeout);
    boolean exists = found.code() != 404;
    ObjectNode lease = exists && found.orThrow() instanceof ObjectNode object ? object : newLease();
    ObjectNode spec = lease.withObjectProperty("spec");
    String holder = spec.path("holderIdentity").asString("");
    String now = MICROS.format(Instant.now());
    if (!holder.equals(identity)) {
      tenure.moveEnd(began);
      if (!isFree(exists, holder, lease)) {
        say(
            exists
                ? "standing by, as " + holder + " leads"
                : "standing by, as the lease was deleted");
        return;
      }
      spec.put("acquireTime", now)
          .put("leaseTransitions", spec.path("leaseTransitions").asInt(-1) + 1);
    }
    Duration forWrites = writes.toDeclare();
    long seconds = duration.minus(timeout).plus(forWrites).plusNanos(999_999_999).toSeconds();
    spec.put("holderIdentity", identity).put("leaseDurationSeconds", seconds).put("renewTime", now);
    // The version that was read makes this fail if another got in first.
    ApiServer.Response written =
        exists
            ? api.send("PUT", leases + "/" + name, lease, timeout)
            : api.send("POST", leases, lease, timeout);
    if (written.code() == 409) {
      return;
    }
    written.orThrow();
    if (writes.declared(forWrites)) {
      log.accept(
          "writes are slow, so they now get %s s, and the lease lasts %s s"
              .formatted(forWrites.toSeconds(), seconds));
    }
    lastSaid = "";
    long until = began + duration.minus(timeout).toNanos();
    if (!tenure.moveEnd(until)) {
      tenure = new Tenure(until);
    }
  }

  private ObjectNode newLease() {
    ObjectNode lease = ApiServer.JSON.createObjectNode();
    lease
        .put("apiVersion", "coordination.k8s.io/v1")
        .put("kind", "Lease")
        .putObject("metadata")
        .put("name", name);
    return lease;
  }

  /** A Lease that is deleted under another's feet is waited out like one that is not renewed. */
  private boolean isFree(boolean exists, String holder, JsonNode lease) {
    if (holder.isEmpty() && (exists || seenVersion.isEmpty())) {
      seenVersion = "";
      return true;
    }
    String version = lease.path("metadata").path("resourceVersion").asString("deleted");
    if (!version.equals(seenVersion)) {
      seenVersion = version;
      seenAt = System.nanoTime();
    }
    seenSeconds = lease.path("spec").path("leaseDurationSeconds").asLong(seenSeconds);
    return System.nanoTime() - seenAt > TimeUnit.SECONDS.toNanos(seenSeconds);
  }

  /** Lets a standby in at once. Call when {@link #keep} has ended and no write is under way. */
  void resign() {
    tenure.moveEnd(System.nanoTime());
    try {
      JsonNode lease = api.send("GET", leases + "/" + name, null, timeout).orThrow();
      if (lease.path("spec") instanceof ObjectNode spec
          && identity.equals(spec.path("holderIdentity").asString(""))) {
        spec.put("holderIdentity", "");
        api.send("PUT", leases + "/" + name, lease, timeout).orThrow();
      }
    } catch (IOException e) {
      say("cannot give up the lease, so it will run out: " + e.getMessage());
    }
  }

  private void say(String message) {
    if (!message.equals(lastSaid)) {
      log.accept(message);
    }
    lastSaid = message;
  }
}
