package dev.stowage.examples;

import dev.stowage.core.Machine;
import dev.stowage.core.Request;
import dev.stowage.scheduler.QueueFigures;
import dev.stowage.scheduler.Rejection;
import dev.stowage.scheduler.Work;
import dev.stowage.scheduler.WorkQuery;
import dev.stowage.scheduler.WorkState;
import dev.stowage.spi.Resources;
import dev.stowage.store.Store;
import java.time.InstantSource;
import java.util.List;

/** A scheduler that is closed and opened again. It may be given a file, or a JDBC URL. */
public final class DurableCluster {
  private DurableCluster() {}

  public static void main(String[] arguments) {
    String database = arguments.length > 0 ? arguments[0] : "cluster.db";
    Store.Builder builder =
        Store.builder(database)
            .machines(List.of(Machine.of("m1", Resources.ofUnits(4, 8192))))
            .scheduler(InstantSource.system(), options -> options.policy("binpack"));

    try (Store store = builder.open()) {
      store
          .scheduler()
          .submit(Work.of(Request.of("crawl", Resources.ofUnits(3, 1024))).copies(2))
          .ifPresent(Rejection::raise);
      store.scheduler().schedule();
    }
    try (Store store = builder.open()) {
      QueueFigures root = store.scheduler().figures().queues().get(0);
      System.out.println(root.running() + " runs, " + root.waiting() + " waits"); // 1 runs, 1 waits
      store
          .scheduler()
          .listAll(WorkQuery.ALL.inState(WorkState.RUNNING))
          .forEach(work -> System.out.println(work.work().name() + " is still running"));
    }
  }
}
