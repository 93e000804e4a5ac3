package dev.stowage.kubernetes.internal.live;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** From the first request to the last: stands by, leads for a term, and stands by again. */
public final class Session {
  private static final long STANDBY_MILLIS = 50;

  private final Setup setup;
  private final Metrics metrics = new Metrics();
  private final String identity;
  private final WriteTimeout writes;
  private final Threads threads = new Threads(this::fail);
  private volatile boolean stopping;
  private volatile @Nullable Throwable failure;

  public Session(Setup setup) {
    this.setup = setup;
    writes = new WriteTimeout(setup.leaseDuration(), System::nanoTime);
    String host = requireNonNullElse(System.getenv("HOSTNAME"), "stowage");
    identity = Ascii.truncate(host, 80, "") + "_" + UUID.randomUUID();
  }

  public void stop() {
    stopping = true;
  }

  /** With a thread gone the view or the lease would go stale unnoticed, so everything ends. */
  private void fail(Throwable cause) {
    failure = cause;
    stop();
  }

  public void run() throws InterruptedException {
    threads.start("warm-up", Observations::warmUp);
    Path kubeconfig = setup.kubeconfig();
    Access access =
        kubeconfig == null
            ? Credentials.ofThisPod(System.getenv(), Credentials.SERVICE_ACCOUNT)
            : Kubeconfig.read(List.of(kubeconfig), null);
    String namespace = requireNonNullElse(setup.leaseNamespace(), access.namespace());
    try (ApiServer api = new ApiServer(access)) {
      Sight sight = Permissions.check(api, setup, namespace);
      Leadership leadership = new Leadership(api, setup, writes, namespace, identity);
      try (Endpoints endpoints = listen(leadership)) {
        if (endpoints != null) {
          setup.log().accept("serving health and metrics on port " + endpoints.port());
        }
        if (setup.dryRun()) {
          pretend(api, sight);
        } else {
          takeTurns(api, sight, leadership);
        }
      }
    }
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
    }
  }

  private @Nullable Endpoints listen(Leadership leadership) {
    InetSocketAddress address = setup.address();
    return address == null
        ? null
        : new Endpoints(
            address,
            metrics,
            () -> metrics.isLeading() ? metrics.isInSight() : leadership.isInTouch());
  }

  private void pretend(ApiServer api, Sight sight) throws InterruptedException {
    setup.log().accept("dry run: nothing is written to " + api.url);
    metrics.setLeading(true);
    Term term = new Term(api, setup, sight, metrics);
    term.run(new DryCalls(term::execute, setup.log()), threads, () -> !stopping);
  }

  private void takeTurns(ApiServer api, Sight sight, Leadership leadership)
      throws InterruptedException {
    leadership.begin();
    Thread keeper = threads.start("lease", leadership::keep);
    boolean settled = true;
    try {
      while (!stopping) {
        metrics.beat();
        Leadership.Tenure tenure = leadership.tenure();
        if (tenure.holds()) {
          settled = lead(api, sight, tenure);
        } else {
          Thread.sleep(STANDBY_MILLIS);
        }
      }
    } finally {
      keeper.interrupt();
    }
    keeper.join();
    if (settled && leadership.tenure().holds()) {
      leadership.resign();
    }
  }

  /** Says whether, at the end, none of its requests can still take effect. */
  private boolean lead(ApiServer api, Sight sight, Leadership.Tenure tenure)
      throws InterruptedException {
    setup.log().accept("leading as " + identity);
    metrics.setLeading(true);
    Outbox outbox = new Outbox(api, setup, writes, tenure::holds, metrics, threads);
    Term term = new Term(api, setup, sight, metrics);
    boolean settled;
    try {
      term.run(
          new RealCalls(outbox, writes, term::execute, setup, identity, metrics),
          threads,
          () -> !stopping && tenure.holds());
    } finally {
      metrics.setLeading(false);
      settled = outbox.close();
    }
    if (!stopping) {
      setup.log().accept("no longer leading, as the lease was not renewed");
      // The next term's list must show all that this one bound.
      Thread.sleep(settled ? 0 : writes.longest().toMillis());
    }
    return settled || !stopping;
  }
}
